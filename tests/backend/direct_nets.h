// Evaluates a Leela Zero or KataGo text file on one position as it reads it, layer by layer in the
// file's own conventions. It shares no code with the readers, folds nothing and trusts its input.
#pragma once

#include <algorithm>
#include <cmath>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

#include "backend/raw_io.h"

namespace kiai::test::direct {

using Values = std::vector<double>;
using Planes = std::vector<Values>;  // [channel][point]. A vector has one point.

template <class Function>
Planes each(Planes planes, const Function& function) {
  for (int channel = 0; channel < std::ssize(planes); ++channel) {
    for (int point = 0; point < std::ssize(planes[channel]); ++point) {
      planes[channel][point] = function(planes[channel][point], channel, point);
    }
  }
  return planes;
}

// `weight(out, in, ky, kx)`
template <class Weight>
Planes convolve(const Planes& input, int width, int kernel, int outputs, const Weight& weight) {
  const int height = static_cast<int>(input[0].size()) / width;
  return each(Planes(outputs, Values(input[0].size())), [&](double sum, int out, int point) {
    for (int tap = 0; tap < kernel * kernel; ++tap) {
      const int x = point % width + tap % kernel - kernel / 2;
      const int y = point / width + tap / kernel - kernel / 2;
      if (x < 0 || x >= width || y < 0 || y >= height) continue;
      for (int in = 0; in < std::ssize(input); ++in) {
        sum += input[in][y * width + x] * weight(out, in, tap / kernel, tap % kernel);
      }
    }
    return sum;
  });
}

// A vector is added at every point.
inline Planes sum_of(const Planes& left, const Planes& right) {
  return each(left, [&](double x, int c, int p) { return x + right[c][p % right[c].size()]; });
}

inline Planes relu(const Planes& planes) {
  return each(planes, [](double x, int, int) { return std::max(x, 0.0); });
}

inline Planes planes_of(const RawInput& input, int count) {
  return each(Planes(count, Values(input.points.size())),
              [&](double, int plane, int point) { return (input.points[point] >> plane) & 1; });
}

inline std::vector<float> row_of(std::initializer_list<Planes> outputs) {
  std::vector<float> row;
  for (const Planes& planes : outputs) {
    for (const Values& plane : planes) row.insert(row.end(), plane.begin(), plane.end());
  }
  return row;
}

class Leela {
 public:
  Leela(const std::string& text, int side) : side_(side) {
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
      std::istringstream words(line);
      lines_.emplace_back(std::istream_iterator<double>(words), std::istream_iterator<double>());
    }
  }

  std::vector<float> evaluate(const RawInput& input) {
    next_ = 1;
    Planes x = planes_of(input, 16);
    for (Values& plane : x) turn_upside_down(plane);
    for (const float colour : input.globals) x.emplace_back(side_ * side_, colour);
    x = relu(unit(x, 3));
    for (std::size_t block = 0; block < (lines_.size() - 19) / 8; ++block) {
      x = relu(sum_of(x, unit(relu(unit(x, 3)), 3)));
    }
    Planes policy = dense(relu(unit(x, 1)));
    turn_upside_down(policy);
    return row_of({policy, dense(relu(dense(relu(unit(x, 1)))))});
  }

 private:
  void turn_upside_down(auto& points) const {
    for (int y = 0; y < side_ / 2; ++y) {
      std::swap_ranges(points.begin() + y * side_, points.begin() + (y + 1) * side_,
                       points.begin() + (side_ - 1 - y) * side_);
    }
  }

  Planes unit(const Planes& input, int kernel) {
    const Values* line = &lines_[next_];
    next_ += 4;
    const auto weight = [&](int out, int in, int ky, int kx) {
      return line[0][((out * input.size() + in) * kernel + ky) * kernel + kx];
    };
    return each(convolve(input, side_, kernel, static_cast<int>(line[1].size()), weight),
                [&](double x, int c, int) {
                  return (x + line[1][c] - line[2][c]) / std::sqrt(line[3][c] + 1e-5);
                });
  }

  Planes dense(const Planes& input) {
    auto weight = lines_[next_++].begin();
    Planes result;
    for (double sum : lines_[next_++]) {
      for (const float x : row_of({input})) sum += x * *weight++;
      result.push_back({sum});
    }
    return result;
  }

  int side_;
  std::vector<Values> lines_;
  std::size_t next_ = 0;
};

class KataGo {
 public:
  KataGo(const std::string& text, go::BoardSize size) : words_(text), size_(size) {}

  std::vector<float> evaluate(const RawInput& input) {
    version_ = static_cast<int>(named(3)[0]);
    if (version_ >= 13) take(7);
    const bool has_metadata = version_ >= 15 && take(8)[0] == 1;
    const Planes trunk = run_trunk(input, has_metadata);

    named(version_ >= 17 ? 4 : 0);
    const Planes local = conv(trunk);
    const Planes pooled = pool(norm(conv(trunk)), false);
    const Planes policy = conv(norm(sum_of(local, matrix(pooled))));
    const Planes pass = matrix(version_ >= 15 ? activate(dense(pooled)) : pooled);

    named(version_ >= 17 ? 3 : 0);
    const Planes features = norm(conv(trunk));
    const Planes hidden = activate(dense(pool(features, true)));
    const Planes value = dense(hidden);
    const Planes score = dense(hidden);
    return row_of({policy, conv(features), pass, value, score});
  }

 private:
  std::string word() {
    std::string text;
    words_ >> text;
    return text;
  }
  Values take(double count) {
    Values values(static_cast<std::size_t>(count));
    for (double& value : values) words_ >> value;
    return values;
  }
  Values named(int count) {
    word();
    return take(count);
  }

  Planes run_trunk(const RawInput& input, bool has_metadata) {
    Planes globals;
    for (const float global : input.globals) globals.push_back({global});
    const double blocks = named(6)[0];
    const bool has_rms_tip = version_ >= 15 && take(6)[0] == 1;
    Planes x = conv(planes_of(input, 22));
    x = sum_of(x, matrix({globals.begin(), globals.begin() + 19}));
    if (has_metadata) {
      named(1);
      x = sum_of(x,
                 matrix(activate(dense(activate(dense({globals.begin() + 19, globals.end()}))))));
    }
    x = run_blocks(x, blocks);
    if (!has_rms_tip) return norm(x);
    const Values head = named(4);
    x = rms(x, head[1], head[2] == 1);
    return activate(shift(x));
  }

  Planes run_blocks(Planes x, double count) {
    for (int i = 0; i < count; ++i) x = sum_of(x, branch(word(), x));
    return x;
  }

  Planes branch(const std::string& kind, const Planes& x) {
    word();
    if (kind == "ordinary_block") return conv(norm(conv(norm(x))));
    if (kind == "transformer_attention_block") return attention(x);
    if (kind == "nested_bottleneck_block") {
      const double count = take(1)[0];
      return conv(norm(run_blocks(conv(norm(x)), count)));
    }
    if (kind == "gpool_block") {
      const Planes normed = norm(x);
      const Planes local = conv(normed);
      return conv(norm(sum_of(local, matrix(pool(norm(conv(normed)), false)))));
    }
    take(3);
    const Planes normed = rms(x, named(2)[1], false);
    const Planes inner = matrix(normed);
    const Planes gate = matrix(normed);
    return matrix(
        each(inner, [&](double a, int c, int p) { return a / (1 + std::exp(-a)) * gate[c][p]; }));
  }

  Planes attention(const Planes& x) {
    const Values head = take(6);
    const int group = static_cast<int>(head[0] / head[1]);
    const int dq = static_cast<int>(head[2]);
    const int dv = static_cast<int>(head[3]);
    const Planes normed = rms(x, named(2)[1], false);
    Planes q = matrix(normed);
    Planes k = matrix(normed);
    const Planes v = matrix(normed);
    const Values sizes = named(2);
    const Values projection = take(sizes[0] * sizes[1]);
    if (head[4] == 1) {
      const Values table = head[5] == 1 ? take(named(3)[0] * dq) : named(1);
      q = rotate(q, table, dq, group);
      k = rotate(k, table, dq, 1);
    }
    const auto attend = [&](double, int channel, int point) {
      const int h = channel / dv;
      double total = 0;
      double sum = 0;
      for (int other = 0; other < size_.area(); ++other) {
        double logit = 0;
        for (int i = 0; i < dq; ++i) logit += q[h * dq + i][point] * k[h / group * dq + i][other];
        total += std::exp(logit / std::sqrt(dq));
        sum += std::exp(logit / std::sqrt(dq)) * v[h / group * dv + channel % dv][other];
      }
      return sum / total;
    };
    const Planes mixed = each(Planes(static_cast<int>(sizes[0]), Values(size_.area())), attend);
    return apply(mixed, 1, sizes[1], projection);
  }

  // A table of one number is theta.
  Planes rotate(const Planes& planes, const Values& table, int dq, int group) const {
    return each(planes, [&](double value, int channel, int point) {
      const int x = size_.x_of(point);
      const int y = size_.y_of(point);
      const int pair = channel % dq / 2;
      const int m = dq / 4;
      const int at = channel / dq / group * dq + 2 * pair;
      const double angle = table.size() > 1 ? x * table[at] + y * table[at + 1]
                           : pair < m       ? y * std::pow(table[0], -1.0 * pair / m)
                                            : x * std::pow(table[0], -1.0 * (pair - m) / m);
      const double partner =
          channel % 2 == 0 ? -planes[channel + 1][point] : planes[channel - 1][point];
      return value * std::cos(angle) + partner * std::sin(angle);
    });
  }

  Planes apply(const Planes& x, int kernel, double out_count, const Values& weights) const {
    const int outputs = static_cast<int>(out_count);
    return convolve(x, x[0].size() == 1 ? 1 : size_.width, kernel, outputs,
                    [&](int out, int in, int ky, int kx) {
                      return weights[((ky * kernel + kx) * x.size() + in) * outputs + out];
                    });
  }
  Planes conv(const Planes& x) {
    const Values n = named(6);
    return apply(x, static_cast<int>(n[0]), n[3], take(n[0] * n[1] * n[2] * n[3]));
  }
  Planes matrix(const Planes& x) {
    const Values n = named(2);
    return apply(x, 1, n[1], take(n[0] * n[1]));
  }
  Planes dense(const Planes& x) {
    const Planes product = matrix(x);
    named(1);
    return shift(product);
  }
  Planes shift(const Planes& x) {
    const Values bias = take(x.size());
    return each(x, [&](double value, int c, int) { return value + bias[c]; });
  }
  Planes scale(const Planes& x) {
    const Values factor = take(x.size());
    return each(x, [&](double value, int c, int) { return value * factor[c]; });
  }

  Planes norm(Planes x) {
    const Values head = named(4);
    const Values mean = take(head[0]);
    const Values variance = take(head[0]);
    x = each(
        x, [&](double v, int c, int) { return (v - mean[c]) / std::sqrt(variance[c] + head[1]); });
    if (head[2] == 1) x = scale(x);
    return activate(head[3] == 1 ? shift(x) : x);
  }

  Planes rms(const Planes& x, double epsilon, bool whole_board) {
    Values squares(size_.area());
    each(x, [&](double value, int, int point) {
      return squares[whole_board ? 0 : point] +=
             value * value / x.size() / (whole_board ? size_.area() : 1);
    });
    return scale(each(x, [&](double value, int, int point) {
      return value / std::sqrt(squares[whole_board ? 0 : point] + epsilon);
    }));
  }

  Planes activate(const Planes& planes) {
    word();
    const std::string kind = version_ >= 11 ? word() : "ACTIVATION_RELU";
    if (kind == "ACTIVATION_RELU") return relu(planes);
    const bool is_mish = kind == "ACTIVATION_MISH";
    return each(planes, [&](double x, int, int) {
      return is_mish ? x * std::tanh(std::log(1 + std::exp(x))) : x / (1 + std::exp(-x));
    });
  }

  Planes pool(const Planes& x, bool for_value) const {
    const double k = (std::sqrt(size_.area()) - 14) / 10;
    Planes pooled(3 * x.size());
    for (std::size_t c = 0; c < x.size(); ++c) {
      double mean = 0;
      for (const double value : x[c]) mean += value / size_.area();
      pooled[c] = {mean};
      pooled[x.size() + c] = {mean * k};
      pooled[2 * x.size() + c] = {for_value ? mean * (k * k - 0.1) : std::ranges::max(x[c])};
    }
    return pooled;
  }

  std::istringstream words_;
  go::BoardSize size_;
  int version_ = 0;
};

}  // namespace kiai::test::direct
