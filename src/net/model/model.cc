#include "net/model/model.h"

#include <fmt/format.h>

#include <utility>

#include "base/error.h"

namespace kiai::net {
namespace {

struct LayerShape {
  const Model& model;

  Shape operator()(const layer::Conv& conv) const {
    const bool is_spatial = model.shape(conv.input).spatial;
    if (conv.is_normalized() && !is_spatial) {
      throw Error(
          fmt::format("the layer {} reads a vector, so its role must have no norm", conv.name));
    }
    return {is_spatial, conv.channels};
  }
  Shape operator()(const layer::Attention& attention) const {
    return {true, attention.heads * attention.value_width};
  }
  Shape operator()(const layer::Pool& pool) const {
    return {false, 3 * model.channels(pool.input)};
  }
  Shape operator()(const layer::Flatten& flatten) const {
    return {false, model.size().area() * model.channels(flatten.input)};
  }
  Shape operator()(const layer::Wiring& wiring) const {
    if (model.shape(wiring.input).spatial) throw Error("only a vector can be rewired");
    return {false, wiring.channels};
  }
  Shape operator()(const layer::GlobalsAsPlanes& /*layer*/) const {
    return {true, model.channels(kPlanesTensor) + model.channels(kGlobalsTensor)};
  }
  Shape operator()(const auto& keeps_shape) const { return model.shape(keeps_shape.input); }
};

}  // namespace

TensorId Model::add(Layer layer) {
  std::visit(
      [&](const auto& any) {
        if constexpr (requires { any.name; }) {
          if (!names_.insert(any.name).second) {
            throw Error(fmt::format("two layers have the name {}", any.name));
          }
        }
        shapes_.push_back(LayerShape{*this}(any));
      },
      layer);
  layers_.push_back(std::move(layer));
  return static_cast<TensorId>(shapes_.size()) - 1;
}

Shape Model::shape(TensorId tensor) const {
  if (tensor < 0 || tensor >= std::ssize(shapes_)) throw Error("a layer lacks an operand");
  return shapes_[tensor];
}

}  // namespace kiai::net
