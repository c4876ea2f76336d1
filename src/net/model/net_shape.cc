#include "net/model/net_shape.h"

#include "base/error.h"
#include "net/inputs/leela_codec.h"
#include "net/inputs/native_codec.h"

namespace kiai::net {

std::shared_ptr<const Codec> codec_of(const NetShape& shape, go::BoardSize size) {
  if (shape.family == NetShape::Family::kKiai) return native::codec();
  if (size.width != size.height) {
    throw UsageError("the leela-zero architecture needs a square board; choose another size");
  }
  return leela_codec(/*format=*/1, size.width);
}

int input_planes(const NetShape& shape) {
  return shape.family == NetShape::Family::kKiai ? int{native::kPlanes} : leela::kPlanes;
}

int input_globals(const NetShape& shape) {
  return shape.family == NetShape::Family::kKiai ? int{native::kGlobals} : int{leela::kGlobals};
}

}  // namespace kiai::net
