// The nets of the static site: the built-in one, and one file that the user has picked.
#pragma once

#include "app/nets.h"
#include "base/io/files.h"

namespace kiai::browser {

class SiteNets final : public app::Nets {
 public:
  // The choice of net lasts in `choice_file`. `picked` is empty if the user has picked no net.
  SiteNets(Path choice_file, Path picked);

  // Takes the place of any earlier file, and returns its id. Throws, and changes nothing, unless
  // the net loads and runs.
  std::string pick(const Path& file);
  void forget_picked();

  std::vector<app::NetChoice> choices() override;
  app::Engine load(const std::string& id) override;
  std::string chosen() override;
  void choose(const std::string& id) override;

 private:
  std::string picked_id() const;

  const Path choice_file_;
  Path picked_;
  std::optional<app::NetChoice> picked_choice_;  // Kept, as each poll asks for it.
  std::string choice_;
  std::unique_ptr<backend::Backend> backend_;  // Outlives the engines.
  std::optional<app::Engine> built_in_engine_;
  std::optional<app::Engine> picked_engine_;
};

}  // namespace kiai::browser
