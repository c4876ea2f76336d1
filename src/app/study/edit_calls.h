#pragma once

#include "app/calls.h"
#include "library/store/library.h"

namespace kiai::app {

// The calls under edit/. Each changes one game, and answers with the node to show next. They refer
// to `library`.
Calls edit_calls(library::Library& library);

}  // namespace kiai::app
