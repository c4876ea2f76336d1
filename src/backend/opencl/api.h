// The OpenCL API, looked up at run time so that kiai links no OpenCL library.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <memory>
#include <string_view>
#include <type_traits>

namespace kiai::backend::opencl {

// clang-format off
#define KIAI_OPENCL_FUNCTIONS(X)                                                              \
  X(clGetPlatformIDs) X(clGetDeviceIDs) X(clGetDeviceInfo) X(clCreateContext)                 \
  X(clReleaseContext) X(clCreateCommandQueue) X(clReleaseCommandQueue) X(clCreateBuffer)      \
  X(clReleaseMemObject) X(clCreateProgramWithSource) X(clBuildProgram)                        \
  X(clGetProgramBuildInfo) X(clReleaseProgram) X(clCreateKernel) X(clReleaseKernel)           \
  X(clSetKernelArg) X(clEnqueueNDRangeKernel) X(clEnqueueReadBuffer) X(clEnqueueWriteBuffer)  \
  X(clEnqueueMapBuffer) X(clEnqueueUnmapMemObject) X(clFlush) X(clFinish)
// clang-format on

struct Api {
  // NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a member's name.
#define KIAI_OPENCL_MEMBER(name) decltype(&::name) name = nullptr;
  KIAI_OPENCL_FUNCTIONS(KIAI_OPENCL_MEMBER)
#undef KIAI_OPENCL_MEMBER
};

// Loads the library on first use. Throws NoDevice if there is none.
const Api& api();

// Throws unless `status` is success. `action` completes "the OpenCL device failed to ...".
void check(cl_int status, std::string_view action);

struct Release {
  void operator()(cl_context context) const { api().clReleaseContext(context); }
  void operator()(cl_command_queue queue) const { api().clReleaseCommandQueue(queue); }
  void operator()(cl_mem memory) const { api().clReleaseMemObject(memory); }
  void operator()(cl_program program) const { api().clReleaseProgram(program); }
  void operator()(cl_kernel kernel) const { api().clReleaseKernel(kernel); }
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

// Calls one of the functions that return an object and take a status last.
template <class Function, class... Arguments>
auto create(std::string_view action, Function function, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  Owned<decltype(function(arguments..., &status))> object(function(arguments..., &status));
  check(status, action);
  return object;
}

}  // namespace kiai::backend::opencl
