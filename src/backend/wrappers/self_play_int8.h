// INT8 for self-play, whose net changes every few seconds, as a back end that wraps another.
//
// It keeps the latest positions that its batches have held on each board, and `load` calibrates
// every net on those. That takes two small batches, and prints nothing. The usual precision serves
// a net that is not kiai's own or is too inexact in INT8, and a board that was not yet being played
// on when the net was loaded.
#pragma once

#include <memory>

#include "backend/backend.h"

namespace kiai::backend {

std::unique_ptr<Backend> with_self_play_int8(std::unique_ptr<Backend> backend);

}  // namespace kiai::backend
