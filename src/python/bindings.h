// What the parts of kiai._core share. That module is private: python/kiai/_core.pyi declares it,
// and the package's Python files give it names, defaults and documentation.
//
// A call that may take long releases the interpreter's lock, and polls check_signals().
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <vector>

#include "base/stopwatch.h"
#include "go/types.h"

namespace kiai::python {

namespace py = pybind11;

using FloatArray = py::array_t<float, py::array::c_style | py::array::forcecast>;

inline constexpr Seconds kSignalPeriod{0.05};

// Runs Python's signal handlers, and throws what they raise, as KeyboardInterrupt at Ctrl-C.
void check_signals();

// Takes over `values`, without a copy.
py::array array_of(std::vector<float> values, const std::vector<py::ssize_t>& shape);

// In Python a move is an index into a policy, so the pass follows the last point.
inline int index_of(go::Move move, go::BoardSize size) {
  return move == go::kPass ? size.area() : move;
}

void bind_games(py::module_& module);
void bind_nets(py::module_& module);
void bind_engine(py::module_& module);
void bind_matches(py::module_& module);
void bind_rows(py::module_& module);
void bind_training(py::module_& module);

}  // namespace kiai::python
