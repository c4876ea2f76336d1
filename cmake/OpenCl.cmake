# Adds the OpenCL back end to a target if the headers are found. The driver compiles its kernels.
function(kiai_add_opencl target)
  set(folder ${PROJECT_SOURCE_DIR}/src/backend/opencl)
  if(NOT TARGET deps::opencl)
    message(STATUS "OpenCL back end: left out (it needs KIAI_OPENCL=ON and opencl-c-headers)")
    target_sources(${target} PRIVATE ${folder}/table_entry.cc ${folder}/without_opencl.cc)
    return()
  endif()
  message(STATUS "OpenCL back end: built")

  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cc)
  list(REMOVE_ITEM sources ${folder}/without_opencl.cc)
  target_sources(${target} PRIVATE ${sources})
  target_link_libraries(${target} PUBLIC deps::opencl)
  foreach(name attention common mma_attention mma_product pointwise product reductions rotations
               warp winograd)
    kiai_embed(${target} opencl_${name} ${folder}/kernels/${name}.cl)
  endforeach()
endfunction()
