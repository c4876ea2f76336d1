# CPack reads this once for each kind of package. The trainer's LibTorch is too large to bundle.
if(CPACK_GENERATOR STREQUAL "DEB")
  list(REMOVE_ITEM CPACK_COMPONENTS_ALL bundled)
else()
  list(REMOVE_ITEM CPACK_COMPONENTS_ALL trainer)
  set(CPACK_COMPONENT_INCLUDE_TOPLEVEL_DIRECTORY ON)
endif()
