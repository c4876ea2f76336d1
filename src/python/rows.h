// Training rows, as Python sees them.
#pragma once

#include "data/replay/row_arrays.h"
#include "python/bindings.h"

namespace kiai::python {

// What kiai.rows.batch_of takes: the planes, the globals, and each target's values and `known`.
py::tuple describe_rows(data::RowArrays rows, const data::RowLayout& layout);

// By name, the fields of each target's kiai.Loss.
py::dict describe_losses(const data::RowLayout& layout);

}  // namespace kiai::python
