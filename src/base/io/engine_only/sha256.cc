// SHA-256 (FIPS 180-4) for the build without OpenSSL. Its match files and reviews name nets by this
// hash, and must be recognised by every build.
#include <bit>
#include <cmath>

#include "base/io/sha256.h"

namespace kiai {
namespace {

constexpr std::size_t kBlockBytes = 64;

// The first 32 bits after the point, in the roots of the first primes.
template <std::size_t Count>
std::array<std::uint32_t, Count> roots_of_primes(double exponent) {
  std::array<std::uint32_t, Count> words{};
  for (std::size_t found = 0, number = 2; found < Count; ++number) {
    std::size_t divisor = 2;
    while (number % divisor != 0) ++divisor;
    if (divisor < number) continue;
    words[found++] = static_cast<std::uint64_t>(std::ldexp(std::pow(number, exponent), 32));
  }
  return words;
}

void absorb(std::string_view block, std::array<std::uint32_t, 8>& state) {
  using std::rotr;
  static const auto round_constants = roots_of_primes<64>(1.0 / 3);
  std::array<std::uint32_t, 64> words{};
  for (std::size_t i = 0; i < kBlockBytes; ++i) {
    words[i / 4] = words[i / 4] << 8 | static_cast<std::uint8_t>(block[i]);
  }
  for (int i = 16; i < 64; ++i) {
    const std::uint32_t early = words[i - 15];
    const std::uint32_t late = words[i - 2];
    words[i] = words[i - 16] + (rotr(early, 7) ^ rotr(early, 18) ^ early >> 3) + words[i - 7] +
               (rotr(late, 17) ^ rotr(late, 19) ^ late >> 10);
  }
  std::array<std::uint32_t, 8> work = state;
  for (int i = 0; i < 64; ++i) {
    const auto [a, b, c, d, e, f, g, h] = work;
    const std::uint32_t first = h + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) +
                                ((e & f) ^ (~e & g)) + round_constants[i] + words[i];
    const std::uint32_t second =
        (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    work = {first + second, a, b, c, d + first, e, f, g};
  }
  for (int i = 0; i < 8; ++i) state[i] += work[i];
}

}  // namespace

Digest sha256(std::string_view bytes) {
  const std::size_t whole = bytes.size() / kBlockBytes * kBlockBytes;
  std::string tail = std::string(bytes.substr(whole)) + '\x80';
  while (tail.size() % kBlockBytes != kBlockBytes - 8) tail += '\0';
  for (int shift = 56; shift >= 0; shift -= 8) {
    tail += static_cast<char>(std::uint64_t{8} * bytes.size() >> shift);
  }

  auto state = roots_of_primes<8>(0.5);
  for (std::string_view part : {bytes.substr(0, whole), std::string_view(tail)}) {
    for (; !part.empty(); part.remove_prefix(kBlockBytes)) absorb(part, state);
  }
  Digest digest{};
  for (std::size_t i = 0; i < digest.size(); ++i) digest[i] = state[i / 4] >> (24 - i % 4 * 8);
  return digest;
}

}  // namespace kiai
