// LibTorch's tensor library, without the far slower headers of its module API.
#pragma once

// First, or Clang in C++20 mode rejects LibTorch 1.13's vectors of an incomplete type.
#include <ATen/core/ivalue.h>

#include <ATen/ATen.h>
#include <ATen/Parallel.h>
#include <c10/core/GradMode.h>
#include <torch/version.h>
