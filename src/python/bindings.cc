#include "python/bindings.h"

#include <cstring>
#include <filesystem>
#include <memory>
#include <utility>

#include "base/error.h"

namespace kiai::python {
namespace {

// A message may quote a path or a file that is not UTF-8.
void raise_in_python(py::handle type, const char* message) {
  PyErr_SetObject(type.ptr(), py::reinterpret_steal<py::object>(
                                  PyUnicode_DecodeUTF8(message, std::strlen(message), "replace"))
                                  .ptr());
}

void bind_errors(py::module_& module) {
  static const py::handle error_type = PyErr_NewExceptionWithDoc(
      "kiai.Error", "A failure, such as a damaged file or a device that does not work.",
      PyExc_RuntimeError, nullptr);
  module.attr("Error") = error_type;
  py::register_local_exception_translator([](std::exception_ptr failure) {
    try {
      std::rethrow_exception(std::move(failure));
    } catch (const UsageError& error) {
      raise_in_python(PyExc_ValueError, error.what());
    } catch (const Error& error) {
      raise_in_python(error_type, error.what());
    } catch (const std::filesystem::filesystem_error& error) {
      raise_in_python(error_type, error.what());
    }
  });
}

}  // namespace

void check_signals() {
  const py::gil_scoped_acquire lock;
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
}

py::array array_of(std::vector<float> values, const std::vector<py::ssize_t>& shape) {
  auto owned = std::make_unique<std::vector<float>>(std::move(values));
  const py::capsule owner(owned.get(),
                          [](void* held) { delete static_cast<std::vector<float>*>(held); });
  return FloatArray(shape, owned.release()->data(), owner);
}

PYBIND11_MODULE(_core, module) {
  module.attr("version") = KIAI_VERSION;
  bind_errors(module);
  bind_games(module);
  bind_nets(module);
  bind_engine(module);
  bind_matches(module);
  bind_rows(module);
  bind_training(module);
}

}  // namespace kiai::python
