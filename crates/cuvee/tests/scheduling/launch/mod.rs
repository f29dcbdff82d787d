mod options;
mod partition;
mod tensor_map;
