// Replay memories: which earlier samples are kept for training, and how they are drawn. A Sample is
// any movable value, such as the place of a row on a GPU. Drawing takes constant time, and adding
// at most the logarithm of the number of groups.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <optional>
#include <set>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/random.h"
#include "data/replay/row_deck.h"

namespace kiai::data {

using GroupId = std::uint64_t;

template <class Sample>
class ReplayMemory {
 public:
  virtual ~ReplayMemory() = default;

  virtual std::int64_t size() const = 0;
  // Returns the sample that is dropped to make room, which may be this one.
  virtual std::optional<Sample> add(Sample sample, GroupId group) = 0;
  // Call it between adding and drawing.
  virtual void shuffle(std::uint64_t seed) = 0;
  // No sample comes twice before all others of its group have come once. It must not be empty.
  virtual const Sample& draw() = 0;
};

// How many of the newest samples to keep of `total`: all of the first `start`, then a number that
// grows ever more slowly, as in Wu, "Accelerating Self-Play Learning in Go" (2019).
std::int64_t window_size(std::int64_t total, std::int64_t start);

// The newest samples. If `start` is at least the capacity, it is a plain sliding window.
template <class Sample>
class Window final : public ReplayMemory<Sample> {
 public:
  // `seen` samples came before the first that is added.
  Window(std::int64_t capacity, std::int64_t start, std::int64_t seen = 0)
      : capacity_(capacity), start_(start), seen_(seen) {}

  std::int64_t size() const override { return std::ssize(samples_); }

  std::optional<Sample> add(Sample sample, GroupId /*group*/) override {
    samples_.push_back(std::move(sample));
    if (size() <= std::min(window_size(++seen_, start_), capacity_)) return std::nullopt;
    std::optional<Sample> oldest = std::move(samples_.front());
    samples_.pop_front();
    return oldest;
  }

  void shuffle(std::uint64_t seed) override { deck_ = RowDeck({0, size()}, seed); }
  const Sample& draw() override { return samples_[deck_.draw()]; }

 private:
  std::int64_t capacity_;
  std::int64_t start_;
  std::int64_t seen_;
  std::deque<Sample> samples_;
  RowDeck deck_{{}, 0};
};

// Every group gets an equal share of the draws, and of the room as far as it can fill it. Within a
// group, all samples that ever came are equally likely to be kept.
template <class Sample>
class BalancedReservoir : public ReplayMemory<Sample> {
 public:
  BalancedReservoir(std::int64_t capacity, std::uint64_t seed)
      : capacity_(capacity), random_(seed) {}

  std::int64_t size() const override { return size_; }

  std::optional<Sample> add(Sample sample, GroupId id) override {
    const std::size_t own = index_of(id);
    const std::uint64_t seen = ++groups_[own].seen;
    if (size_ < capacity_) {
      push(own, std::move(sample));
      return std::nullopt;
    }
    const auto [most, largest] = *by_size_.rbegin();
    std::vector<Sample>& kept = groups_[own].samples;
    // A new group always gets in, so that with more groups than room they take turns.
    if (kept.empty() || kept.size() + 1 < most) {
      push(own, std::move(sample));
      return pop_any(largest);
    }
    if (const std::uint64_t place = random_.next() % seen; place < kept.size()) {
      std::swap(sample, kept[place]);
    }
    return sample;
  }

  void shuffle(std::uint64_t seed) override {
    seed_ = seed;
    ++shuffles_;
    deck_ = RowDeck({0, std::ssize(groups_)}, seed);
  }

  const Sample& draw() override {
    Group& group = groups_[deck_.draw()];
    if (std::exchange(group.shuffles, shuffles_) != shuffles_) {
      group.deck = RowDeck({0, std::ssize(group.samples)}, derive_seed(seed_, group.id));
    }
    return group.samples[group.deck.draw()];
  }

 private:
  struct Group {
    GroupId id;
    std::vector<Sample> samples;
    std::uint64_t seen = 0;
    std::uint64_t shuffles = 0;  // Its deck is made on the first draw after a shuffle.
    RowDeck deck{{}, 0};
  };

  std::size_t index_of(GroupId id) {
    const auto [entry, is_new] = indices_.try_emplace(id, groups_.size());
    if (is_new) groups_.push_back({id});
    return entry->second;
  }

  void push(std::size_t index, Sample sample) {
    std::vector<Sample>& samples = groups_[index].samples;
    by_size_.erase({samples.size(), index});
    samples.push_back(std::move(sample));
    by_size_.emplace(samples.size(), index);
    ++size_;
  }

  Sample pop_any(std::size_t index) {
    std::vector<Sample>& samples = groups_[index].samples;
    by_size_.erase({samples.size(), index});
    std::swap(samples[random_.next() % samples.size()], samples.back());
    Sample sample = std::move(samples.back());
    samples.pop_back();
    --size_;
    if (samples.size() < samples.capacity() / 4) samples.shrink_to_fit();
    if (samples.empty()) {
      drop_group(index);
    } else {
      by_size_.emplace(samples.size(), index);
    }
    return sample;
  }

  // The last group takes its index.
  void drop_group(std::size_t index) {
    indices_.erase(groups_[index].id);
    if (const std::size_t last = groups_.size() - 1; index != last) {
      by_size_.erase({groups_[last].samples.size(), last});
      groups_[index] = std::move(groups_[last]);
      by_size_.emplace(groups_[index].samples.size(), index);
      indices_[groups_[index].id] = index;
    }
    groups_.pop_back();
  }

  std::int64_t capacity_;
  std::int64_t size_ = 0;
  Random random_;
  std::vector<Group> groups_;  // None is empty.
  std::unordered_map<GroupId, std::size_t> indices_;
  std::set<std::pair<std::size_t, std::size_t>> by_size_;  // With each group's index.
  std::uint64_t seed_ = 0;
  std::uint64_t shuffles_ = 0;
  RowDeck deck_{{}, 0};
};

// All samples that ever came are equally likely to be kept (Vitter, 1985).
template <class Sample>
class Reservoir final : public BalancedReservoir<Sample> {
 public:
  using BalancedReservoir<Sample>::BalancedReservoir;

  std::optional<Sample> add(Sample sample, GroupId /*group*/) override {
    return BalancedReservoir<Sample>::add(std::move(sample), 0);
  }
};

}  // namespace kiai::data
