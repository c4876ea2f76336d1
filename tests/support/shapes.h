#pragma once

#include <string>
#include <vector>

#include "net/model/net_shape.h"

namespace kiai::test {

struct NamedShape {
  std::string name;
  net::NetShape shape;
};

// One for each choice that shows in an op list, and one with all of them. Three blocks, so that the
// tower has pooling.
inline std::vector<NamedShape> every_architecture() {
  return {{"plain", {3, 16}},
          {"unpooled", {.blocks = 3, .channels = 16, .global_pooling = false}},
          {"excited", {.blocks = 3, .channels = 16, .squeeze_excitation = true}},
          {"nested", {.blocks = 3, .channels = 16, .nested_bottlenecks = true}},
          {"sai", {.blocks = 3, .channels = 16, .sai_value = true}},
          {"stones only", {.blocks = 3, .channels = 16, .go_features = false}},
          {"all at once",
           {.blocks = 3,
            .channels = 16,
            .squeeze_excitation = true,
            .nested_bottlenecks = true,
            .sai_value = true,
            .go_features = false}},
          {"leela zero", {3, 16, net::NetShape::Family::kLeelaZero}}};
}

}  // namespace kiai::test
