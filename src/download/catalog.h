// Asks KataGo's server which nets it has. All that it answers is untrusted. The requests and
// replies are those of github.com/katago/katago-server, in src/apps/trainings.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "download/published_net.h"
#include "http/web_client.h"

namespace kiai::download {

class Catalog {
 public:
  // Fetches the ratings. Every method throws if the server fails.
  explicit Catalog(std::string_view server_url);

  // The best rated net of each shape, the strongest first. Never empty.
  std::vector<PublishedNet> best_of_each_shape();

  // The net of that name, or else the best rated with such a part in its name.
  PublishedNet find(std::string_view name);

 private:
  struct Rating {
    std::string name;
    std::string shape;
    double elo = 0;
    double least_elo = 0;  // Two standard errors lower, so that a lucky new net does not lead.
  };

  // Empty if the server has no such page.
  std::optional<std::string> fetch_page(const std::string& path);
  // Empty if the server has no file for it.
  std::optional<PublishedNet> describe(const std::string& name);
  [[noreturn]] void refuse_reply(std::string_view flaw) const;

  http::ServerAddress server_;
  http::WebClient web_;
  std::vector<Rating> ratings_;  // The best first.
};

}  // namespace kiai::download
