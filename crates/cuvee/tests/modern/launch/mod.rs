mod options;
mod tensor_map;
