#pragma once

namespace kiai {

// False once the standard output is closed, or is a pipe whose reader has gone. Writes nothing.
bool is_output_open();

}  // namespace kiai
