// Whether this process may have more than one thread.
#pragma once

namespace kiai {

#ifdef __EMSCRIPTEN__
// A browser gives threads only to a page that is isolated from other origins.
bool can_start_threads();
#else
inline bool can_start_threads() { return true; }
#endif

}  // namespace kiai
