# CPack reads this once for each kind of package.

if(CPACK_KIAI_CUDA_VERSION VERSION_GREATER_EQUAL 13)
  message(FATAL_ERROR "This build has code from CUDA ${CPACK_KIAI_CUDA_VERSION}, which drivers "
                      "before 580 cannot run. Build packages with CUDA 12: see docs/install.md.")
endif()

# The trainer's LibTorch is too large to bundle.
if(CPACK_GENERATOR STREQUAL "DEB")
  list(REMOVE_ITEM CPACK_COMPONENTS_ALL bundled)
else()
  list(REMOVE_ITEM CPACK_COMPONENTS_ALL trainer)
  set(CPACK_COMPONENT_INCLUDE_TOPLEVEL_DIRECTORY ON)
endif()
