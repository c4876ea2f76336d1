# Third-party libraries, each as a target deps::<name>. They are found by header and library
# file, so a plain folder of both, named in CMAKE_PREFIX_PATH, works as well as system packages.

find_package(Threads REQUIRED)

function(kiai_declare_dependency name debian_package)
  add_library(deps::${name} INTERFACE IMPORTED GLOBAL)
  set_property(GLOBAL APPEND PROPERTY kiai_debian_packages ${debian_package})
endfunction()

function(kiai_note_missing name debian_package)
  set_property(GLOBAL APPEND PROPERTY kiai_missing ${name})
  set_property(GLOBAL APPEND PROPERTY kiai_missing_packages ${debian_package})
endfunction()

# Names all at once, so that one installation is enough.
function(kiai_report_missing)
  get_property(names GLOBAL PROPERTY kiai_missing)
  get_property(packages GLOBAL PROPERTY kiai_missing_packages)
  if(names)
    list(REMOVE_DUPLICATES packages)
    list(JOIN names ", " names)
    list(JOIN packages " " packages)
    message(FATAL_ERROR "These libraries or their headers are missing: ${names}. Install their "
                        "development packages. On Debian and Ubuntu:\n  apt-get install ${packages}")
  endif()
endfunction()

function(kiai_library name header debian_package)
  kiai_declare_dependency(${name} ${debian_package})
  find_path(${name}_INCLUDE_DIR ${header})
  find_library(${name}_LIBRARY NAMES ${ARGN})
  if(NOT ${name}_INCLUDE_DIR OR NOT ${name}_LIBRARY)
    kiai_note_missing("${name} (${header})" ${debian_package})
    return()
  endif()
  target_include_directories(deps::${name} INTERFACE ${${name}_INCLUDE_DIR})
  target_link_libraries(deps::${name} INTERFACE ${${name}_LIBRARY})
endfunction()

# Headers suit any target, so a cross build may borrow this machine's. It sees them through a link,
# or it would see this machine's C library too.
function(kiai_headers name header debian_package)
  kiai_declare_dependency(${name} ${debian_package})
  find_path(${name}_INCLUDE_DIR ${header} PATHS /usr/include CMAKE_FIND_ROOT_PATH_BOTH)
  if(NOT ${name}_INCLUDE_DIR)
    kiai_note_missing("${name} (${header})" ${debian_package})
    return()
  endif()
  set(folder ${${name}_INCLUDE_DIR})
  if(CMAKE_CROSSCOMPILING)
    string(REGEX MATCH "^[^/]+" top ${header})
    set(folder ${PROJECT_BINARY_DIR}/headers)
    file(MAKE_DIRECTORY ${folder})
    file(CREATE_LINK ${${name}_INCLUDE_DIR}/${top} ${folder}/${top} SYMBOLIC)
  endif()
  target_include_directories(deps::${name} INTERFACE ${folder})
endfunction()

kiai_headers(boost boost/version.hpp libboost-dev)
kiai_headers(cli11 CLI/CLI.hpp libcli11-dev)
kiai_headers(eigen eigen3/Eigen/Core libeigen3-dev)
kiai_headers(fmt fmt/format.h libfmt-dev)
kiai_headers(highway hwy/highway.h libhwy-dev)
kiai_headers(json nlohmann/json.hpp nlohmann-json3-dev)
kiai_headers(protozero protozero/pbf_writer.hpp libprotozero-dev)
kiai_headers(toml toml++/toml.h libtomlplusplus-dev)
if(EMSCRIPTEN)
  kiai_headers(fast_float fast_float/fast_float.h libfast-float-dev)
else()
  kiai_library(zlib zlib.h zlib1g-dev z)
endif()

# Eigen then refuses to compile the few parts of it that are under the LGPL.
target_compile_definitions(deps::eigen INTERFACE EIGEN_MPL2_ONLY)

# fmt's library only saves compile time.
find_library(fmt_LIBRARY fmt)
if(fmt_LIBRARY AND NOT KIAI_ENGINE_ONLY)
  target_link_libraries(deps::fmt INTERFACE ${fmt_LIBRARY})
else()
  target_compile_definitions(deps::fmt INTERFACE FMT_HEADER_ONLY)
endif()

find_path(opencl_INCLUDE_DIR CL/cl.h PATHS /usr/include CMAKE_FIND_ROOT_PATH_BOTH)
if(KIAI_OPENCL AND opencl_INCLUDE_DIR)
  kiai_headers(opencl CL/cl.h opencl-c-headers)
endif()

if(KIAI_ENGINE_ONLY)
  return()
endif()

kiai_library(crypto openssl/sha.h libssl-dev crypto)
kiai_library(sqlite sqlite3.h libsqlite3-dev sqlite3)
kiai_library(ssl openssl/ssl.h libssl-dev ssl)
kiai_library(uchardet uchardet/uchardet.h libuchardet-dev uchardet)
kiai_library(zstd zstd.h libzstd-dev zstd)
kiai_library(curl curl/curl.h libcurl4-openssl-dev curl)

# What Debian's libcurl links in turn. The portable archive holds these too, so it needs their
# notices.
set_property(GLOBAL APPEND PROPERTY kiai_debian_packages
             libbrotli1 libcom-err2 libffi8 libgmp10 libgnutls30 libidn2-0 libkeyutils1 libkrb5-3
             libldap-2.5-0 libnettle8 libnghttp2-14 libp11-kit0 libpsl5 librtmp1 libsasl2-2
             libssh2-1 libtasn1-6 libunistring2)

# Only a host needs NATS.
find_path(nats_INCLUDE_DIR nats/nats.h)
find_library(nats_LIBRARY nats)
if(nats_INCLUDE_DIR AND nats_LIBRARY)
  kiai_library(nats nats/nats.h libnats-dev nats)
endif()
