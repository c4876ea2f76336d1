// Folds normalisations into the convolutions before them.
#pragma once

#include <span>

#include "net/graph/graph.h"

namespace kiai::net {

// (x - mean) / sqrt(variance + epsilon), with no input yet. Throws unless the root is positive.
Affine batch_norm(std::span<const float> mean, std::span<const float> variance, double epsilon);

// Multiplies each output channel's weights and bias.
void scale_outputs(Conv& conv, std::span<const float> scale);

// `norm` after `conv`, as one op. `conv` has no activation, and nothing that it adds is scaled.
Conv fold(Conv conv, const Affine& norm);

}  // namespace kiai::net
