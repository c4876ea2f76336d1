# Adds the CUDA back end to a target if nvcc is found. CMake's own CUDA language is not used: the
# kernels become fatbins inside the executable, and nothing links against the toolkit.

set(KIAI_CUDA_ARCHITECTURES "75;80;86;89;90;120" CACHE STRING
    "Cards with ready machine code for the portable kernels; others compile PTX when kiai starts")
set(KIAI_CUDA_PTX 80 CACHE STRING "The version of that PTX")

function(kiai_kernels target source)
  cmake_path(GET source STEM name)
  set(fatbin ${CMAKE_CURRENT_BINARY_DIR}/${name}.fatbin)
  add_custom_command(
    OUTPUT ${fatbin}
    COMMAND ${KIAI_NVCC} -fatbin -std=c++20 -O3 -Werror=all-warnings ${ARGN}
            -I${PROJECT_SOURCE_DIR}/src -MD -MF ${fatbin}.d -o ${fatbin} ${source}
    DEPENDS ${source}
    DEPFILE ${fatbin}.d
    COMMENT "Building the ${name} kernels"
    VERBATIM)
  kiai_embed(${target} ${name}_fatbin ${fatbin})
endfunction()

function(kiai_nvcc_is_recent result nvcc)
  execute_process(COMMAND ${nvcc} --version OUTPUT_VARIABLE version ERROR_QUIET)
  if(NOT version MATCHES "release ([0-9.]+)" OR CMAKE_MATCH_1 VERSION_LESS 12.3)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

function(kiai_add_cuda target)
  set(folder ${PROJECT_SOURCE_DIR}/src/backend/cuda)
  if(KIAI_CUDA)
    find_program(KIAI_NVCC nvcc HINTS ${PROJECT_SOURCE_DIR}/.cuda ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda
                 PATH_SUFFIXES bin VALIDATOR kiai_nvcc_is_recent)
  endif()
  if(KIAI_CUDA AND KIAI_NVCC)
    file(REAL_PATH ${KIAI_NVCC} nvcc)
    cmake_path(GET nvcc PARENT_PATH bin)
    find_path(KIAI_CUDA_INCLUDE_DIR cuda.h NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH
              PATHS ${bin}/../include ${bin}/../targets/${CMAKE_HOST_SYSTEM_PROCESSOR}-linux/include)
    execute_process(COMMAND ${KIAI_NVCC} --list-gpu-code OUTPUT_VARIABLE known_cards)
  endif()
  if(NOT KIAI_CUDA OR NOT KIAI_CUDA_INCLUDE_DIR)
    message(STATUS "CUDA back end: left out (it needs KIAI_CUDA=ON and nvcc 12.3 or later)")
    # Planning needs no toolkit, so its tests run everywhere.
    target_sources(${target} PRIVATE ${folder}/fused/schedule.cc ${folder}/fused/tiles.cc
                   ${folder}/support.cc ${folder}/without_cuda.cc)
    return()
  endif()
  message(STATUS "CUDA back end: built with ${KIAI_NVCC}")

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cc)
  list(REMOVE_ITEM sources ${folder}/without_cuda.cc)
  target_sources(${target} PRIVATE ${sources})
  target_include_directories(${target} SYSTEM PRIVATE ${KIAI_CUDA_INCLUDE_DIR})

  # Three kinds of PTX serve all cards: Turing's, Ampere's, and Hopper's, whose kernels may overlap.
  foreach(card IN LISTS KIAI_CUDA_ARCHITECTURES)
    if(card LESS 80)
      list(APPEND targets -gencode=arch=compute_75,code=sm_${card})
    elseif(card LESS 90)
      list(APPEND targets -gencode=arch=compute_80,code=sm_${card})
    elseif(known_cards MATCHES "sm_${card}")
      list(APPEND targets -gencode=arch=compute_90,code=sm_${card})
    endif()
  endforeach()
  list(APPEND targets -gencode=arch=compute_${KIAI_CUDA_PTX},code=compute_${KIAI_CUDA_PTX})
  set(hopper -gencode=arch=compute_90a,code=sm_90a)

  kiai_kernels(${target} ${folder}/kernels/on_chip.cu ${hopper})
  # Care for denormals would double the cost of an activation.
  foreach(name attention board_steps conv_mma pointwise)
    kiai_kernels(${target} ${folder}/kernels/${name}.cu ${targets} --ftz=true)
  endforeach()
  kiai_kernels(${target} ${folder}/kernels/conv_wgmma.cu ${hopper} --ftz=true)
  set(KIAI_CUDA_TARGETS ${targets} PARENT_SCOPE)
endfunction()

# The trainer's kernels, if kiai_add_cuda found nvcc, and its graphs, if LibTorch has CUDA too.
function(kiai_add_cuda_training target)
  set(folder ${PROJECT_SOURCE_DIR}/src/train)
  if(KIAI_CUDA_TARGETS)
    target_sources(${target} PRIVATE ${folder}/cuda/step_kernels.cc)
    target_include_directories(${target} SYSTEM PRIVATE ${KIAI_CUDA_INCLUDE_DIR})
    kiai_kernels(${target} ${folder}/cuda/step.cu ${KIAI_CUDA_TARGETS} --ftz=true)
  else()
    target_sources(${target} PRIVATE ${folder}/cuda/without_cuda.cc)
  endif()
  if(KIAI_CUDA_TARGETS AND TARGET deps::torch_cuda)
    target_sources(${target} PRIVATE ${folder}/torch/cuda/gpu_stream.cc)
    target_link_libraries(${target} PRIVATE deps::torch_cuda)
  else()
    target_sources(${target} PRIVATE ${folder}/torch/cuda/without_cuda.cc)
  endif()
endfunction()
