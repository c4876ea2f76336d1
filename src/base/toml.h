// toml++ 3.3, without its assertions. Text such as "[ = 0" breaks them on the way to a proper
// error, and under NDEBUG Clang would take them for facts.
#pragma once

#pragma push_macro("NDEBUG")
#undef NDEBUG
#define TOML_ASSERT(condition) static_assert(true)
#include <toml++/toml.h>
#pragma pop_macro("NDEBUG")
