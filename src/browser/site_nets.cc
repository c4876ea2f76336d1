#include "browser/site_nets.h"

#include <new>
#include <utility>

#include "app/trained_terms.h"
#include "backend/factory.h"
#include "backend/wrappers/cache.h"
#include "base/error.h"
#include "browser/pausing.h"
#include "net/model/named_nets.h"

namespace kiai::browser {
namespace {

constexpr std::size_t kCacheBytes = 32 << 20;
constexpr std::size_t kMaxChoiceBytes = 4096;
constexpr const char* kBuiltInName = "Built-in";

// Weights are transformed at their first use, which takes most of a net's memory. So this runs the
// net once, on its largest board.
backend::Model load_picked(backend::Backend& backend, const Path& file) {
  try {
    backend::Model model =
        backend::Model::load(backend, net::read_net(file), file.filename().string());
    const net::NetTraits& traits = model.codec->traits();
    if (traits.takes_profile) {
      throw UsageError("that net imitates people, so it would misjudge games; pick another");
    }
    backend::evaluate_raw(model, {traits.only_size.value_or(go::BoardSize{19, 19}), go::Rules()});
    return model;
  } catch (const std::bad_alloc&) {
    throw UsageError("that net is too large for this browser's memory; pick a smaller one");
  }
}

app::Engine engine_of(backend::Model model, std::string id, const std::string& net) {
  return {.id = std::move(id),
          .name = net::is_built_in_net(net) ? kBuiltInName : Path(net).filename().string(),
          .identity = net::net_identity(net),
          .pool = std::make_shared<search::AnalysisPool>(std::move(model)),
          .is_built_in = net::is_built_in_net(net)};
}

}  // namespace

SiteNets::SiteNets(Path choice_file, Path picked)
    : choice_file_(std::move(choice_file)),
      picked_(std::move(picked)),
      backend_(backend::with_cache(
          with_pausing(backend::make_backend({.kind = backend::BackendKind::kCpu})), kCacheBytes)) {
  if (std::filesystem::exists(choice_file_)) choice_ = read_file(choice_file_, kMaxChoiceBytes);
}

std::string SiteNets::picked_id() const { return "file:" + picked_.filename().string(); }

std::string SiteNets::pick(const Path& file) {
  backend::Model model = load_picked(*backend_, file);
  forget_picked();
  picked_engine_ = engine_of(std::move(model), "", file.string());
  picked_ = file;
  picked_engine_->id = picked_id();
  return picked_id();
}

void SiteNets::forget_picked() {
  // The app may hold it for a while yet, and the browser has only so many threads.
  if (picked_engine_) picked_engine_->pool->set_layout({.threads = 1});
  picked_engine_.reset();
  picked_choice_.reset();
  picked_.clear();
}

std::vector<app::NetChoice> SiteNets::choices() {
  std::vector<app::NetChoice> all{{net::kBuiltInNet, kBuiltInName}};
  if (!picked_.empty() && !picked_choice_) {
    picked_choice_ = {picked_id(), picked_.filename().string(), app::playable_terms(picked_)};
  }
  if (picked_choice_) all.push_back(*picked_choice_);
  return all;
}

app::Engine SiteNets::load(const std::string& id) {
  if (id == net::kBuiltInNet) {
    if (!built_in_engine_) {
      built_in_engine_ =
          engine_of(backend::Model::load(*backend_, net::load_named_net(id), id), id, id);
    }
    return *built_in_engine_;
  }
  if (picked_.empty() || id != picked_id()) {
    throw UsageError("that net is no longer on this device; choose another");
  }
  if (!picked_engine_) {
    picked_engine_ = engine_of(load_picked(*backend_, picked_), id, picked_.string());
  }
  return *picked_engine_;
}

std::string SiteNets::chosen() {
  return !picked_.empty() && choice_ == picked_id() ? choice_ : net::kBuiltInNet;
}

void SiteNets::choose(const std::string& id) {
  load(id);
  write_file_atomically(choice_file_, id);
  choice_ = id;
}

}  // namespace kiai::browser
