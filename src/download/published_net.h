// A net that KataGo's server offers.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace kiai::download {

inline constexpr const char* kKataGoServer = "https://katagotraining.org/";

// The server's replies say nothing of it, so this sums up the page that it names.
inline constexpr const char* kNetLicence =
    "KataGo's nets are under the KataGo Neural Network License, which is like MIT's:\n"
    "you may use, change and pass them on, if you keep its notice. The oldest, from\n"
    "the g170 run, are CC0, and the zhizi nets have a notice of their own. The terms\n"
    "are at https://katagotraining.org/network_license/";

// Only a Catalog makes these, and it checks each field.
struct PublishedNet {
  std::string name;  // Letters, digits and dashes.
  std::string url;
  std::int64_t bytes = 0;
  std::string sha256;  // In lower case.
  bool is_text = false;
  bool is_transformer = false;
  std::optional<double> elo;  // Among the server's nets, at equal visits.

  std::string file_name() const { return name + (is_text ? ".txt.gz" : ".bin.gz"); }
};

}  // namespace kiai::download
