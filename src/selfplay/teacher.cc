#include "selfplay/teacher.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <utility>

#include "base/error.h"
#include "base/numeric.h"
#include "base/random.h"

namespace kiai::selfplay {
namespace {

// A batch, and the turns that its positions are from. Turns must be read in the order of play.
class LabelBatch {
 public:
  LabelBatch(const backend::Model& model, std::unique_ptr<backend::Batch> batch)
      : model_(model), traits_(model.codec->traits()), batch_(std::move(batch)) {}

  bool is_full() const { return batch_->room() == 0; }

  void add(data::GameRecord& game, data::GameRecord::Turn& turn, const go::Position& position,
           int symmetry) {
    Question& question = questions_.emplace_back();
    question.game = &game;
    question.turn = &turn;
    question.framing = net::Framing::of(position, symmetry);
    const std::span<const go::Move> legal = position.legal_moves(question.moves);
    question.move_count = legal.size();
    model_.codec->encode(position, legal, symmetry, {}, batch_->add());
  }

  void submit() { batch_->submit(model_.net); }

  // Waits for the answers, adds them to their games, and empties the batch.
  void collect() {
    batch_->wait();
    for (int i = 0; i < batch_->size(); ++i) {
      const std::span<const float> row = batch_->output(i);
      // Such a label would make its whole chunk unreadable.
      if (!std::ranges::all_of(row, [](float output) { return std::isfinite(output); })) {
        throw Error("the teacher gave an output that is no number; choose another teacher");
      }
      read_policy(row, questions_[i]);
      read_prediction(row, questions_[i]);
      if (traits_.has_ownership) read_ownership(row, questions_[i]);
    }
    batch_->clear();
    questions_.clear();
  }

  std::unique_ptr<backend::Batch> release() { return std::move(batch_); }

 private:
  struct Question {
    data::GameRecord* game;
    data::GameRecord::Turn* turn;
    net::Framing framing;
    go::MoveBuffer moves;  // The legal ones.
    std::size_t move_count;
  };

  void read_policy(std::span<const float> row, const Question& question) const {
    std::array<float, go::kMaxArea + 1> buffer;
    const std::span<float> shares = std::span(buffer).first(question.move_count);
    model_.codec->policy_logits(row, question.framing, /*optimism=*/0,
                                std::span(question.moves).first(shares.size()), shares);
    softmax(shares);
    for (std::size_t i = 0; i < shares.size(); ++i) {
      question.game->add_policy_entry(*question.turn, question.moves[i], shares[i]);
    }
  }

  void read_prediction(std::span<const float> row, const Question& question) const {
    constexpr float kMost = data::Labels::kMostPoints;
    const net::Prediction said = model_.codec->prediction(row, question.framing);
    data::Labels& labels = *question.game->labels;
    // A net that is not told the komi answers for the one that it learnt.
    const float komi = question.game->rules.komi;
    if (traits_.only_komi.value_or(komi) == komi) labels.chances.push_back({said.win, said.loss});
    if (!traits_.has_score) return;
    labels.points.push_back(
        {std::clamp(said.score, -kMost, kMost), std::clamp(said.lead, -kMost, kMost)});
  }

  void read_ownership(std::span<const float> row, const Question& question) const {
    std::array<float, go::kMaxArea> buffer;
    const std::span<float> movers = std::span(buffer).first(question.game->size.area());
    model_.codec->ownership(row, question.framing, movers);
    const auto sign = static_cast<float>(go::sign_of(question.framing.to_move));
    for (const float share : movers) {
      question.game->labels->ownership.push_back(static_cast<std::uint8_t>(
          std::lrint((1 + sign * share) / 2 * data::Labels::kFullyOwned)));
    }
  }

  const backend::Model& model_;
  net::NetTraits traits_;
  std::unique_ptr<backend::Batch> batch_;
  std::vector<Question> questions_;
};

}  // namespace

Teacher::Teacher(backend::Model model, const Digest& digest, int threads)
    : model_(std::move(model)),
      digest_(digest),
      threads_(threads),
      is_on_gpu_(model_.backend->info().is_gpu) {}

// The CPU gains nothing from a batch, and a small one lets a run stop soon.
int Teacher::batch_capacity(go::BoardSize size) const {
  constexpr int kPointsOnGpu = 64 * go::kMaxArea;
  return is_on_gpu_ ? std::min(kPointsOnGpu / size.area(), 256) : 4;
}

// Only the last of the batches is not full, and only the first is filled while nothing runs.
int Teacher::worthwhile_rows(go::BoardSize size) const {
  return is_on_gpu_ ? 4 * batch_capacity(size) : 0;
}

std::unique_ptr<backend::Batch> Teacher::borrow_batch(go::BoardSize size) {
  {
    const std::scoped_lock lock(mutex_);
    const auto idle = std::ranges::find(idle_batches_, size,
                                        [](const auto& batch) { return batch->shape().size; });
    if (idle != idle_batches_.end()) {
      std::unique_ptr<backend::Batch> batch = std::move(*idle);
      idle_batches_.erase(idle);
      return batch;
    }
  }
  return model_.make_batch(size, batch_capacity(size), threads_);
}

bool Teacher::label(std::span<data::GameRecord> games, const std::stop_token& stop) {
  if (games.empty()) return true;
  if (!model_.codec->traits().reads_rules &&
      !std::ranges::all_of(games, &go::Rules::is_plain, &data::GameRecord::rules)) {
    throw Error("the teacher is not told the rules, so it can label only plain area scoring");
  }
  const go::BoardSize size = games.front().size;
  std::array batches{LabelBatch(model_, borrow_batch(size)),
                     LabelBatch(model_, borrow_batch(size))};
  LabelBatch* filling = &batches.front();
  LabelBatch* running = &batches.back();
  const auto send = [&] {
    filling->submit();
    running->collect();
    std::swap(filling, running);
  };

  for (data::GameRecord& game : games) {
    game.labels = data::Labels{digest_};
    game.policies.clear();
    Random random(~game.seed);
    go::Position position = game.start();
    for (data::GameRecord::Turn& turn : game.turns) {
      turn.policy_size = 0;
      if (turn.rows > 0 && !stop.stop_requested()) {
        filling->add(game, turn, position,
                     random.below(position.board().geometry().symmetry_count()));
        if (filling->is_full()) send();
      }
      position.play(turn.move);
    }
  }
  send();
  running->collect();

  const std::scoped_lock lock(mutex_);
  for (LabelBatch& batch : batches) idle_batches_.push_back(batch.release());
  return !stop.stop_requested();
}

std::vector<data::GameRecord> LabelQueue::exchange(std::vector<data::GameRecord> games,
                                                   const std::stop_token& stop) {
  std::vector<data::GameRecord> labelled;
  for (data::GameRecord& game : games) {
    for (Waiting& board : boards_) ++board.age;
    auto own = std::ranges::find(boards_, game.size, &Waiting::size);
    if (own == boards_.end()) own = boards_.insert(own, {game.size});
    own->rows += game.row_count();
    own->games.push_back(std::move(game));
  }
  for (Waiting& board : boards_) {
    if (board.rows < teacher_.worthwhile_rows(board.size) && board.age < kLongestWait) continue;
    if (teacher_.label(board.games, stop)) {
      std::ranges::move(board.games, std::back_inserter(labelled));
    }
    board.games.clear();
  }
  std::erase_if(boards_, [](const Waiting& board) { return board.games.empty(); });
  return labelled;
}

}  // namespace kiai::selfplay
