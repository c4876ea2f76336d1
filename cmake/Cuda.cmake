# Adds the CUDA back end to a target if Nvcc.cmake found nvcc. CMake's own CUDA language is not
# used: the kernels become fatbins inside the executable, and nothing links against the toolkit.

# A driver cannot compile the PTX of a newer toolkit, so every kind of card has its machine code.
set(default_cards "75;80;86;89;90;100;120")
if(DEFINED ENV{CUDAARCHS})
  set(default_cards "$ENV{CUDAARCHS}")
endif()
set(KIAI_CUDA_ARCHITECTURES "${default_cards}" CACHE STRING
    "Cards with ready machine code for the portable kernels; others compile PTX when kiai starts")
set(KIAI_CUDA_PTX 80 CACHE STRING "The version of that PTX")
set(KIAI_HOPPER_TARGET -gencode=arch=compute_90a,code=sm_90a)

function(kiai_kernels target source)
  cmake_path(GET source STEM name)
  set(fatbin ${CMAKE_CURRENT_BINARY_DIR}/${name}.fatbin)
  if(KIAI_WERROR)
    set(warnings -Werror=all-warnings)
  endif()
  add_custom_command(
    OUTPUT ${fatbin}
    COMMAND ${KIAI_NVCC_COMMAND} -fatbin -O3 ${warnings} ${ARGN}
            -I${PROJECT_SOURCE_DIR}/src -MD -MF ${fatbin}.d -o ${fatbin} ${source}
    DEPENDS ${source}
    DEPFILE ${fatbin}.d
    COMMENT "Building the ${name} kernels"
    VERBATIM)
  kiai_embed(${target} ${name}_fatbin ${fatbin})
endfunction()

function(kiai_add_cuda target)
  set(folder ${PROJECT_SOURCE_DIR}/src/backend/cuda)
  if(NOT KIAI_CUDA_VERSION)
    # Planning needs no toolkit, so its tests run everywhere.
    target_sources(${target} PRIVATE ${folder}/fused/chain_plan.cc ${folder}/fused/chains.cc
                   ${folder}/fused/matmul_plan.cc ${folder}/fused/schedule.cc
                   ${folder}/fused/int8_rounding.cc ${folder}/fused/tiles.cc
                   ${folder}/tower/kernel_rounder.cc ${folder}/tower/plan.cc
                   ${folder}/table_entry.cc ${folder}/without_cuda.cc)
    return()
  endif()
  execute_process(COMMAND ${KIAI_NVCC_COMMAND} --list-gpu-code OUTPUT_VARIABLE known_cards)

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

  kiai_kernels(${target} ${folder}/kernels/on_chip.cu ${KIAI_HOPPER_TARGET})
  # Care for denormals would double the cost of an activation.
  foreach(name board_steps conv_mma fp32 pointwise sum_timing transformer/attention
               transformer/chain_attention_mma transformer/chain_mma transformer/matmul_mma)
    kiai_kernels(${target} ${folder}/kernels/${name}.cu ${targets} --ftz=true)
  endforeach()
  foreach(name conv_wgmma tower/tower transformer/chain_attention_wgmma transformer/chain_wgmma
               transformer/matmul_wgmma)
    kiai_kernels(${target} ${folder}/kernels/${name}.cu ${KIAI_HOPPER_TARGET} --ftz=true)
  endforeach()
  set(KIAI_CUDA_TARGETS ${targets} PARENT_SCOPE)
endfunction()

# The trainer's kernels, if kiai_add_cuda found nvcc, and its graphs, if LibTorch has CUDA too.
function(kiai_add_cuda_training target)
  set(folder ${PROJECT_SOURCE_DIR}/src/train/learner)
  if(KIAI_CUDA_TARGETS)
    target_sources(${target} PRIVATE ${folder}/cuda/step_kernels.cc)
    target_include_directories(${target} SYSTEM PRIVATE ${KIAI_CUDA_INCLUDE_DIR})
    kiai_kernels(${target} ${folder}/cuda/step.cu ${KIAI_CUDA_TARGETS} --ftz=true)
    foreach(name step_conv step_weight_gradients)
      kiai_kernels(${target} ${folder}/cuda/${name}.cu ${KIAI_HOPPER_TARGET} --ftz=true)
    endforeach()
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
