# Finds an nvcc that compiles here, and whose code this machine's driver runs. It looks at every
# configuration, because a toolkit, the driver or the C library may have changed since the last.
#
# Sets KIAI_NVCC_COMMAND, KIAI_CUDA_INCLUDE_DIR and KIAI_CUDA_VERSION, which is empty without one.

set(KIAI_NVCC "" CACHE FILEPATH "The nvcc to try first")

function(kiai_describe_nvcc nvcc)
  execute_process(COMMAND ${nvcc} --version OUTPUT_VARIABLE text ERROR_QUIET)
  set(version 0)
  if(text MATCHES "release ([0-9.]+)")
    set(version ${CMAKE_MATCH_1})
  endif()

  file(REAL_PATH ${nvcc} program)
  cmake_path(GET program PARENT_PATH bin)
  find_path(cuda_headers cuda.h NO_CACHE NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH
            PATHS ${bin}/../include ${bin}/../targets/${CMAKE_HOST_SYSTEM_PROCESSOR}-linux/include)

  # conda-forge's compiler brings its own C library headers, so the system's cannot be too new.
  # Nothing is linked with it.
  set(command ${nvcc} -std=c++20)
  set(own_compiler ${bin}/${CMAKE_HOST_SYSTEM_PROCESSOR}-conda-linux-gnu-g++)
  if(EXISTS ${own_compiler})
    list(APPEND command -ccbin ${own_compiler})
  endif()
  return(PROPAGATE version cuda_headers command)
endfunction()

# Gives nvcc's first error, or nothing.
function(kiai_try_nvcc result command)
  set(source ${PROJECT_BINARY_DIR}/nvcc_trial.cu)
  file(WRITE ${source} "#include <cuda_bf16.h>\n#include <cstdint>\n__global__ void trial() {}\n")
  execute_process(COMMAND ${command} -cubin -arch=sm_90 -o ${source}.cubin ${source}
                  RESULT_VARIABLE status OUTPUT_VARIABLE text ERROR_VARIABLE text)
  set(${result} "")
  if(NOT status EQUAL 0)
    string(REGEX MATCH "[^\n]*(error|fatal|status)[^\n]*" ${result} "${text}\nstatus ${status}")
  endif()
  return(PROPAGATE ${result})
endfunction()

function(kiai_validate_nvcc result nvcc)
  kiai_describe_nvcc(${nvcc})
  execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/nvidia_driver.sh OUTPUT_VARIABLE driver
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(version VERSION_LESS 12.3)
    set(fault "it is older than 12.3")
  elseif(version VERSION_GREATER_EQUAL 13 AND driver AND driver LESS 580)
    set(fault "code from CUDA ${version} does not run on driver ${driver}")
  elseif(NOT cuda_headers)
    set(fault "it has no cuda.h")
  else()
    kiai_try_nvcc(error "${command}")
    if(error STREQUAL "")
      return()
    endif()
    set(fault "it cannot compile here: ${error}")
  endif()
  message(STATUS "CUDA back end: skipping ${nvcc}, because ${fault}")
  set(${result} FALSE PARENT_SCOPE)
endfunction()

function(kiai_find_nvcc)
  set(is_usable ${KIAI_NVCC})
  if(KIAI_NVCC)
    kiai_validate_nvcc(is_usable ${KIAI_NVCC})
  endif()
  if(is_usable)
    set(nvcc ${KIAI_NVCC})
  else()
    find_program(nvcc nvcc NO_CACHE VALIDATOR kiai_validate_nvcc PATH_SUFFIXES bin
                 HINTS ${PROJECT_SOURCE_DIR}/.cuda ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda)
  endif()
  if(NOT nvcc)
    return()
  endif()
  kiai_describe_nvcc(${nvcc})
  set(KIAI_NVCC_COMMAND ${command} PARENT_SCOPE)
  set(KIAI_CUDA_INCLUDE_DIR ${cuda_headers} PARENT_SCOPE)
  set(KIAI_CUDA_VERSION ${version} CACHE INTERNAL "")
  message(STATUS "CUDA back end: built with ${nvcc}, of CUDA ${version}")
endfunction()

# In the cache, where scripts/gpu_advice.sh reads it.
set(KIAI_CUDA_VERSION "" CACHE INTERNAL "")
if(KIAI_CUDA)
  kiai_find_nvcc()
endif()
if(NOT KIAI_CUDA_VERSION)
  message(STATUS "CUDA back end: left out (it needs KIAI_CUDA=ON and nvcc 12.3 or later)")
endif()
