#pragma once

// How many neighbours on each side go into an average.
constexpr int RADIUS = 2;
