// A net as Python holds it: an op list, or a function. Copies share it.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "backend/config.h"
#include "backend/model.h"
#include "go/rules/game.h"

namespace kiai::python {

struct AnyNet {
  std::shared_ptr<const net::Codec> codec;
  // It has one of these two.
  std::shared_ptr<const net::Net> ops;
  backend::NetHandle function;

  // `device` comes from open_device.
  backend::Model load(backend::Backend* device) const;
};

AnyNet net_of_ops(net::Net net);

// The back end that suits the op lists among `nets`. Null if there are none.
std::unique_ptr<backend::Backend> open_device(const backend::BackendConfig& config,
                                              std::span<const AnyNet> nets);

// Copies, which stay as they are while the interpreter's lock is released. Throws unless the
// codec's nets can play on their boards.
std::vector<go::Position> positions_for(const net::Codec& codec,
                                        const std::vector<const go::Game*>& games);

// Throws unless there are some, and all are on one board.
go::BoardSize common_size(std::span<const go::Position> positions);

}  // namespace kiai::python
