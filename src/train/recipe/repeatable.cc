#include "train/recipe/repeatable.h"

#include <fmt/format.h>

#include "base/error.h"

namespace kiai::train {

void require_repeatable(const Recipe& recipe, const RecipeRequest& request, bool is_hosted) {
  const auto refuse_if = [](bool is_wrong, std::string_view cause, std::string_view fix) {
    if (!is_wrong) return;
    throw UsageError(fmt::format("a repeatable run {}; {}, or --no-repeatable", cause, fix));
  };
  refuse_if(is_hosted, "cannot be hosted", "use kiai train");
  refuse_if(recipe.seed == kAutomatic, "needs a seed", "give --seed N");
  refuse_if(!recipe.steps, "needs a number of steps", "give --steps N");
  refuse_if(request.has("minutes") && recipe.minutes < Recipe::kMostMinutes,
            "ends by its steps and not by the clock", "leave out minutes");
  refuse_if(request.has("publish-seconds"), "publishes by its steps and not by the clock",
            "leave out publish-seconds");
  refuse_if(!backend::entry_of(recipe.backend.kind).runs_on_host, "needs the CPU",
            "give --backend cpu");
  refuse_if(recipe.trainers > 1 || !recipe.trainer_address.empty(), "has only one trainer",
            "leave out trainers and trainer-address");
  refuse_if(recipe.gate.rule != rating::GateParams::Rule::kNone, "cannot have a gate",
            "give --gate none");

  // The rest have a state that no checkpoint keeps.
  refuse_if(recipe.disk_mb.has_value(), "needs its games to resume", "give --disk-mb none");
  refuse_if(recipe.optimizer.averaging != OptimizerParams::Averaging::kEma,
            "cannot resume SWA or SWAG exactly", "give --averaging ema");
  refuse_if(!recipe.replay.outside.empty() && recipe.replay.outside_share == 0,
            "cannot mix outside games into its replay memory", "give an --outside-share above 0");
  const selfplay::SelfPlayParams& play = recipe.selfplay;
  refuse_if(play.start.book.is_used(), "cannot deal openings from a book", "give --book none");
  refuse_if(play.resign.below > 0 && play.resign.false_share < 1,
            "resigns only at a fixed threshold", "give --false-resign-share 1");
}

}  // namespace kiai::train
