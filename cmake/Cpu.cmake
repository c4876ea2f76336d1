# Adds the CPU back end to a target, with kernels for every vector unit of its architecture.

function(kiai_int8_kernels target name)
  set(source backend/cpu/int8/${name}.cc)
  target_sources(${target} PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                                                   COMPILE_OPTIONS "${ARGN}")
endfunction()

function(kiai_add_cpu target)
  file(GLOB sources CONFIGURE_DEPENDS backend/cpu/*.cc)
  target_sources(${target} PRIVATE ${sources})
  # Highway includes this file once for each vector unit.
  set_source_files_properties(backend/cpu/kernels.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  if(KIAI_SANITIZE)
    # Unoptimised, they make every test of a real net crawl.
    set_source_files_properties(backend/cpu/kernels.cc PROPERTIES COMPILE_OPTIONS -O2)
  endif()

  if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
    kiai_int8_kernels(${target} amx -mamx-tile -mamx-int8)
    kiai_int8_kernels(${target} avx512_vnni -mavx512f -mavx512vnni)
    kiai_int8_kernels(${target} avx_vnni -mavx2 -mavxvnni)
  elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
    kiai_int8_kernels(${target} neon_dot -march=armv8.2-a+dotprod)
  endif()
endfunction()
