# Third-party libraries, each as a target deps::<name>. They are found by header and library
# file, so a plain folder of both, named in CMAKE_PREFIX_PATH, works as well as system packages.

find_package(Threads REQUIRED)

function(kiai_dependency name header debian_package)
  add_library(deps::${name} INTERFACE IMPORTED GLOBAL)
  set(advice "Install it (on Debian: apt-get install ${debian_package}), or use ./run.sh.")
  find_path(${name}_INCLUDE_DIR ${header})
  if(NOT ${name}_INCLUDE_DIR)
    message(FATAL_ERROR "The header ${header} is missing. ${advice}")
  endif()
  target_include_directories(deps::${name} INTERFACE ${${name}_INCLUDE_DIR})
  if(ARGN)
    find_library(${name}_LIBRARY ${ARGN})
    if(NOT ${name}_LIBRARY)
      message(FATAL_ERROR "The library ${ARGN} is missing. ${advice}")
    endif()
    target_link_libraries(deps::${name} INTERFACE ${${name}_LIBRARY})
  endif()
endfunction()

kiai_dependency(cli11 CLI/CLI.hpp libcli11-dev)
kiai_dependency(crypto openssl/sha.h libssl-dev crypto)
kiai_dependency(fmt fmt/core.h libfmt-dev fmt)
kiai_dependency(highway hwy/highway.h libhwy-dev hwy)
kiai_dependency(json nlohmann/json.hpp nlohmann-json3-dev)
kiai_dependency(protozero protozero/pbf_writer.hpp libprotozero-dev)
kiai_dependency(sqlite sqlite3.h libsqlite3-dev sqlite3)
kiai_dependency(toml toml++/toml.h libtomlplusplus-dev)
kiai_dependency(zlib zlib.h zlib1g-dev z)
kiai_dependency(zstd zstd.h libzstd-dev zstd)

# The engine needs no HTTP, so deps::httplib exists only if the library does.
if(KIAI_HTTP)
  find_path(httplib_INCLUDE_DIR httplib.h)
  find_library(httplib_LIBRARY cpp-httplib)
  if(httplib_INCLUDE_DIR AND httplib_LIBRARY)
    kiai_dependency(httplib httplib.h libcpp-httplib-dev cpp-httplib)
    kiai_dependency(ssl openssl/ssl.h libssl-dev ssl)
    # They change its classes' layout, so they must be those that the library was built with.
    target_compile_definitions(deps::httplib INTERFACE
        CPPHTTPLIB_OPENSSL_SUPPORT CPPHTTPLIB_ZLIB_SUPPORT CPPHTTPLIB_BROTLI_SUPPORT)
  endif()
endif()

# Only a host needs NATS.
find_path(nats_INCLUDE_DIR nats/nats.h)
find_library(nats_LIBRARY nats)
if(TARGET deps::httplib AND nats_INCLUDE_DIR AND nats_LIBRARY)
  kiai_dependency(nats nats/nats.h libnats-dev nats)
endif()
