# Finds a LibTorch and defines deps::torch. In order: KIAI_TORCH_DIR; the one inside an installed
# PyTorch that has CUDA; the system's; that of any installed PyTorch.
#
# Torch's own CMake package is not used: it insists on a CUDA toolkit that matches Torch's, though
# the trainer needs only the headers of any toolkit from 12.4 on, for deps::torch_cuda.

set(KIAI_TORCH_DIR "" CACHE PATH "A folder that holds LibTorch's include/ and lib/")
set(KIAI_PYTHON "" CACHE FILEPATH "The Python for PyTorch and for the package; by default python3")

# Asks where the package is without importing it, which takes seconds.
function(kiai_find_pytorch result)
  set(python ${KIAI_PYTHON})
  if(NOT python)
    unset(python)
    find_program(python NAMES python3 python HINTS ${PROJECT_SOURCE_DIR}/.venv/bin NO_CACHE)
  endif()
  set(folder "")
  if(python)
    execute_process(
      COMMAND ${python} -c
              "import importlib.util as u; print(u.find_spec('torch').submodule_search_locations[0])"
      OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  endif()
  set(${result} "${folder}" PARENT_SCOPE)
endfunction()

# Strings cross the boundary, so both sides must use the same std::string.
function(kiai_has_modern_abi result c10_library)
  file(STRINGS ${c10_library} symbols REGEX "_ZN3c105Error.*__cxx11" LIMIT_COUNT 1)
  if(symbols)
    set(${result} TRUE PARENT_SCOPE)
  else()
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

# Leaves deps::torch undefined if `root`, or with "system" the default paths, has none that fits.
function(kiai_try_torch root)
  if(TARGET deps::torch OR NOT root)
    return()
  endif()
  if(NOT root STREQUAL "system")
    set(in_headers PATHS ${root}/include NO_DEFAULT_PATH)
    set(in_libraries PATHS ${root}/lib NO_DEFAULT_PATH)
  endif()
  find_path(headers ATen/ATen.h ${in_headers} NO_CACHE)
  foreach(name c10 c10_cuda torch_cpu torch_cuda)
    find_library(lib_${name} ${name} ${in_libraries} NO_CACHE)
  endforeach()
  if(NOT headers OR NOT lib_c10 OR NOT lib_torch_cpu)
    return()
  endif()
  kiai_has_modern_abi(modern ${lib_c10})
  if(NOT modern)
    message(WARNING "Skipping ${lib_c10}: it has the old C++ ABI. Use PyTorch 2.7 or later.")
    return()
  endif()

  add_library(deps::torch INTERFACE IMPORTED GLOBAL)
  target_include_directories(deps::torch INTERFACE ${headers} ${headers}/torch/csrc/api/include)
  target_link_libraries(deps::torch INTERFACE ${lib_torch_cpu} ${lib_c10})
  # Its own dependencies are found at run time, through its own search path.
  target_link_options(deps::torch INTERFACE LINKER:--allow-shlib-undefined)
  set_target_properties(deps::torch PROPERTIES KIAI_HEADERS ${headers} KIAI_CPU ${lib_torch_cpu}
                        KIAI_CUDA ${lib_torch_cuda})
  if(lib_torch_cuda)
    # Even if nothing calls into this library, loading it registers the CUDA operators.
    target_link_libraries(deps::torch INTERFACE -Wl,--push-state,--no-as-needed ${lib_torch_cuda}
                          -Wl,--pop-state)
    add_library(deps::torch_cuda INTERFACE IMPORTED GLOBAL)
    target_link_libraries(deps::torch_cuda INTERFACE ${lib_c10_cuda})
    message(STATUS "Trainer: built with ${lib_torch_cuda}, for the GPU and the CPU")
  else()
    message(STATUS "Trainer: built with ${lib_torch_cpu}, for the CPU only")
  endif()
endfunction()

# A build of LibTorch may leave out a class whose header it has.
function(kiai_has_c10d_class result library name)
  set(symbols "")
  if(library)
    execute_process(COMMAND ${CMAKE_NM} --dynamic --defined-only --no-sort ${library}
                    COMMAND grep --max-count=1 _ZN4c10d16${name} OUTPUT_VARIABLE symbols ERROR_QUIET)
  endif()
  set(${result} "${symbols}" PARENT_SCOPE)
endfunction()

# Lets `target` train in several processes: over Gloo, and over NCCL if LibTorch has that too.
function(kiai_add_c10d target)
  set(folder ${PROJECT_SOURCE_DIR}/src/train/learner/torch/c10d)
  target_sources(${target} PRIVATE ${folder}/shared_steps.cc)
  get_target_property(headers deps::torch KIAI_HEADERS)
  get_target_property(cpu_library deps::torch KIAI_CPU)
  get_target_property(cuda_library deps::torch KIAI_CUDA)
  kiai_has_c10d_class(has_gloo ${cpu_library} ProcessGroupGloo)
  if(NOT has_gloo OR NOT EXISTS ${headers}/torch/csrc/distributed/c10d/ProcessGroupGloo.hpp)
    target_sources(${target} PRIVATE ${folder}/without_c10d.cc)
    message(STATUS "Trainer: one process only, as this LibTorch has no c10d")
    return()
  endif()
  target_sources(${target} PRIVATE ${folder}/process_group.cc)
  target_compile_definitions(${target} PRIVATE USE_C10D_GLOO)
  foreach(name algorithm common/error context rendezvous/store transport/device)
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/c10d/gloo/${name}.h
         CONTENT "#include \"train/learner/torch/c10d/gloo_declarations.h\"\n")
  endforeach()
  target_include_directories(${target} SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/c10d)

  # The sizes of c10d's classes depend on nccl.h, so only the one that came with PyTorch will do.
  set(packages ${headers}/../../nvidia)
  find_path(KIAI_NCCL_INCLUDE_DIR nccl.h PATHS ${packages}/nccl/include ${headers} NO_DEFAULT_PATH
            DOC "The folder of the nccl.h that LibTorch was built with, or OFF")
  kiai_has_c10d_class(has_nccl ${cuda_library} ProcessGroupNCCL)
  set(includes ${KIAI_NCCL_INCLUDE_DIR})
  foreach(name cublas_v2 cublasLt cusolverDn cusparse)
    if(NOT EXISTS ${KIAI_CUDA_INCLUDE_DIR}/${name}.h)
      file(GLOB found ${packages}/*/include/${name}.h)
      list(TRANSFORM found REPLACE "/[^/]*$" "")
      list(APPEND includes ${found})
      if(NOT found)
        set(has_nccl FALSE)
      endif()
    endif()
  endforeach()
  if(has_nccl AND KIAI_NCCL_INCLUDE_DIR AND KIAI_CUDA_TARGETS)
    target_compile_definitions(${target} PRIVATE USE_C10D_NCCL)
    target_include_directories(${target} SYSTEM BEFORE PRIVATE ${KIAI_NCCL_INCLUDE_DIR})
    target_include_directories(${target} SYSTEM PRIVATE ${includes})
    message(STATUS "Trainer: several processes, over NCCL or Gloo")
  else()
    message(STATUS "Trainer: several processes, over Gloo")
  endif()
endfunction()

if(KIAI_TRAINER AND NOT KIAI_ENGINE_ONLY AND NOT CMAKE_CROSSCOMPILING)
  if(KIAI_TORCH_DIR)
    kiai_try_torch(${KIAI_TORCH_DIR})
    if(NOT TARGET deps::torch)
      message(FATAL_ERROR "KIAI_TORCH_DIR=${KIAI_TORCH_DIR} holds no usable LibTorch.")
    endif()
  endif()
  kiai_find_pytorch(pytorch)
  if(pytorch AND EXISTS ${pytorch}/lib/libtorch_cuda.so)
    kiai_try_torch(${pytorch})
  endif()
  kiai_try_torch(system)
  kiai_try_torch("${pytorch}")
endif()
if(NOT TARGET deps::torch)
  message(STATUS "Trainer: left out (it needs KIAI_TRAINER=ON, and libtorch-dev or PyTorch)")
endif()
