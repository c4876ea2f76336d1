# `cpack` makes a portable archive, and `cpack -G DEB` a Debian package.

string(TOLOWER "${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}" CPACK_SYSTEM_NAME)
set(CPACK_GENERATOR TGZ)
if(WIN32)
  set(CPACK_GENERATOR ZIP)
endif()
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_SOURCE_DIR}/packaging/components.cmake)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_ARCHIVE_COMPONENT_INSTALL ON)
set(CPACK_PACKAGE_CHECKSUM SHA256)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_KIAI_CUDA_VERSION ${KIAI_CUDA_VERSION})

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_MAINTAINER "The kiai project" CACHE STRING "Who answers for the .deb")
set(CPACK_DEBIAN_PACKAGE_SECTION games)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "nats-server, ocl-icd-libopencl1")
if(TARGET kiai-train)
  # Without it, Debian's LibTorch multiplies matrices with the slow reference BLAS.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libopenblas0-pthread)
endif()
set(CPACK_PACKAGE_DESCRIPTION
    "kiai plays and analyses Go with its own nets, or with Leela Zero's and KataGo's.
It reviews games, trains nets from zero, and joins or hosts training runs.")

include(CPack)
