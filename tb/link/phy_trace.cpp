// Keeps a Cable of phy.h busy with words of zeros, and prints each arrival: its cycle, its control
// flag and its word. Arguments: the fields of Phy, the cycles of 5 ns, and those of a cut.
#include <cstdio>
#include <cstdlib>

#include "phy.h"

int main(int, char** text) {
  const auto next = [&] { return std::atof(*++text); };
  argot::Cable cable({next(), next(), next(), next(), next()}, 1);
  const double cycles = next(), cut_from = next(), cut_to = next();
  bool ready = false;
  for (int cycle = 0; cycle < cycles; ++cycle) {
    argot::Cable::Data data{};
    uint8_t control = 0;
    cable.cut = cut_from <= cycle && cycle < cut_to;
    cable.sample(5.0 * cycle, ready, data.data(), control);
    ready = cable.ready(5.0 * cycle);
    if (!cable.deliver(5.0 * cycle, data.data(), control)) continue;
    std::printf("%x %x", cycle, control);
    for (int part = data.size(); part-- > 0;) std::printf("%08x", data[part]);
    std::printf("\n");
  }
}
