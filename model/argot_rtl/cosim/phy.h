// One direction of a cable between two argot_links, with its transceivers. The same model as phy.py.
//
// Times are in ns, on one scale for both ends. Around each rising edge of a link's clock:
//
//   before it:  outgoing.sample(now, tx_valid_o && tx_ready_i, tx_data_o.data(), tx_control_o);
//   after it:   tx_ready_i = outgoing.ready(now);
//               rx_valid_i = incoming.deliver(now, rx_data_i.data(), rx_control_i);
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <deque>
#include <limits>
#include <random>

namespace argot {

// The fields of spec.link.Phy, in its order.
struct Phy {
  double line_gbps, coding, latency_ns, bit_error_rate, queue;
};

class Cable {
 public:
  using Data = std::array<uint32_t, 8>;
  static constexpr int kWordBits = 8 * sizeof(Data);

  bool cut = false;  // while it is set, the words that arrive are lost
  uint64_t words = 0, flipped_bits = 0;

  Cable(const Phy& phy, uint32_t seed)
      : phy_(phy), word_ns_(kWordBits / (phy.line_gbps * phy.coding)), random_(seed) {
    next_error_ = clean_bits();
  }

  bool ready(double now) const { return line_free_ - now < phy_.queue * word_ns_; }

  // Takes the word, if any, that the coming edge accepts.
  void sample(double now, bool accepted, const uint32_t* data, bool control) {
    if (!accepted) return;
    line_free_ = std::max(line_free_, now) + word_ns_;
    Word word{line_free_ + phy_.latency_ns, {}, control};
    std::copy_n(data, word.data.size(), word.data.begin());
    for (; next_error_ <= kWordBits; next_error_ += 1 + clean_bits(), ++flipped_bits) {
      const int bit = int(next_error_);
      if (bit == kWordBits) word.control = !word.control;
      else word.data[bit / 32] ^= 1u << bit % 32;
    }
    next_error_ -= kWordBits + 1;
    flying_.push_back(word);
    ++words;
  }

  // Gives the next word that has arrived, or returns false and leaves the outputs alone.
  bool deliver(double now, uint32_t* data, uint8_t& control) {
    if (flying_.empty() || flying_.front().arrival > now) return false;
    if (!cut) {
      std::copy(flying_.front().data.begin(), flying_.front().data.end(), data);
      control = flying_.front().control;
    }
    flying_.pop_front();
    return !cut;
  }

 private:
  struct Word {
    double arrival;
    Data data;
    bool control;
  };

  // Draws how many bits pass before the next error.
  double clean_bits() {
    if (phy_.bit_error_rate == 0) return std::numeric_limits<double>::infinity();
    const double uniform = (random_() + 0.5) / 4294967296.0;
    return std::floor(std::log(uniform) / std::log1p(-phy_.bit_error_rate));
  }

  Phy phy_;
  double word_ns_, line_free_ = 0, next_error_;
  std::mt19937 random_;
  std::deque<Word> flying_;
};

}  // namespace argot
