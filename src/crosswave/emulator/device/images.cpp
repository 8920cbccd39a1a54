// What image instructions do for one lane. isa/semantics/images.py calls these.
//
// Only a GPU reads and writes an image that is tiled, so here its texels lie in rows too.
// Source: "Image Resource" and "Image Sampler" in AMD's manuals, and ROCr's image managers.

#include <algorithm>
#include <bit>
#include <cmath>

#include "block.h"
#include "messages.h"
#include "support.h"
#include "texels.h"

namespace crosswave {
namespace {

enum ImageType { k1d = 8, k2d, k3d, kCube, k1dLayers, k2dLayers };
enum AddressMode { kWrap, kMirror, kClamp, kMirrorOnce, kBorder = 6 };
enum ImageRequest {
  kSecondPair = 1,
  kIsSampled = 2,
  kCountsTexels = 4,
  kGathers = 8,
  kChannel = 16
};

using Coordinates = std::array<int64_t, 3>;

[[noreturn]] void refuse_image(Wave* wave, const char* what) {
  wave->block->last_words = [what](const Block& block) {
    die(format("%s uses %s, which the emulator does not support", block.describe().c_str(), what));
  };
  wave->block->abandon();
}

TexelFormat format_for(Wave* wave, int code, int old_kind, uint32_t selectors) {
  const auto found = TexelFormat::of(wave->block->grid->gpu.major, code, old_kind, selectors);
  if (!found) refuse_image(wave, "a format whose channels are not of 8, 16 or 32 bits alike");
  return *found;
}

TexelFormat format_of_buffer(Wave* wave, uint32_t word) {
  const int generation = wave->block->grid->gpu.major;
  const int code =
      generation < 10 ? field_of(word, 15, 4) : field_of(word, 12, generation == 10 ? 7 : 6);
  return format_for(wave, code, field_of(word, 12, 3), word);
}

struct ImageView {
  ImageView(Wave* wave, uint64_t first, uint64_t second, uint32_t third) {
    const int generation = wave->block->grid->gpu.major, side = generation >= 12 ? 16 : 14;
    const int code =
        generation >= 12 ? field_of(first, 49, 8) : field_of(first, 52, generation < 10 ? 6 : 8);
    format = format_for(wave, code, field_of(first, 58, 4), second >> 32);
    base = reinterpret_cast<char*>(first << 24 >> 16);
    const uint32_t type = field_of(second, 60, 4);
    if (type < k1d || type == kCube || type > k2dLayers) refuse_image(wave, "a cube, or no image");
    if (field_of(second, 48, 4)) refuse_image(wave, "an image with mipmaps");
    has_layers = type >= k1dLayers;
    dimensions = type - (has_layers ? k1dLayers : k1d) + 1;
    const bool is_flat = dimensions < 3 && !has_layers;
    const uint32_t width = generation < 10 ? second : second << 2 | first >> 62;
    sizes = {field_of(width, 0, side) + 1, field_of(second, 14, side) + 1, 1};
    if (!is_flat) sizes[dimensions - !has_layers] = field_of(third, 0, side - 1) % (1 << 14) + 1;
    if (generation < 10) {
      pitch = field_of(third, 13, generation == 9 ? 16 : 14) + 1;
    } else if (is_flat && field_of(third, 0, side)) {
      pitch = field_of(third, 0, side) + 1;
    } else {
      const bool is_tiled = field_of(second, 52, 5);
      pitch =
          is_tiled ? sizes[0] : align_up(sizes[0], (generation >= 12 ? 128 : 256) / format.bytes());
    }
  }

  // Null outside the image.
  char* address(Coordinates at) const {
    std::fill(at.begin() + dimensions + has_layers, at.end(), 0);
    for (int axis = 0; axis < 3; axis++) {
      if (at[axis] < 0 || at[axis] >= sizes[axis]) return nullptr;
    }
    return base + ((at[2] * sizes[1] + at[1]) * pitch + at[0]) * format.bytes();
  }

  TexelFormat format;
  char* base;
  int dimensions;
  bool has_layers;
  Coordinates sizes;
  int64_t pitch;  // In texels.
};

int64_t addressed(int64_t index, int64_t size, uint32_t mode) {
  if (mode == kWrap) return (index % size + size) % size;
  if (mode == kMirror || mode == kMirrorOnce) index = index < 0 ? -1 - index : index;
  if (mode == kMirror) return index / size % 2 ? size - 1 - index % size : index % size;
  return mode >= kBorder ? index : std::clamp<int64_t>(index, 0, size - 1);
}

Texel sampled(const ImageView& image, int request, uint64_t modes, uint64_t filters,
              const std::array<float, 3>& place) {
  constexpr double kSteps = 256, kFarthest = 1 << 30;  // A place is rounded to 8 bits of a texel.
  const bool counts_texels = request & kCountsTexels || field_of(modes, 15, 1);
  const bool blends =
      request & kGathers || (field_of(filters, 20, 1) && !image.format.is_integer());
  Coordinates lowest = {};
  double weights[3] = {};
  for (int axis = 0; axis < image.dimensions + image.has_layers; axis++) {
    double at =
        std::isnan(place[axis]) ? 0 : std::clamp<double>(place[axis], -kFarthest, kFarthest);
    if (axis == image.dimensions) {
      lowest[axis] = std::clamp<int64_t>(std::llrint(at), 0, image.sizes[axis] - 1);
      continue;
    }
    at *= counts_texels ? 1 : image.sizes[axis];
    if (blends || !field_of(modes, 27, 1)) at = std::rint((at - 0.5 * blends) * kSteps) / kSteps;
    lowest[axis] = std::floor(at);
    weights[axis] = at - lowest[axis];
  }
  // Bit n of `corner` chooses the upper neighbour along that axis.
  const auto fetch = [&](int corner) {
    Coordinates at = lowest;
    for (int axis = 0; axis < image.dimensions; axis++) {
      at[axis] = addressed(at[axis] + (corner >> axis & 1), image.sizes[axis],
                           field_of(modes, 3 * axis, 3));
    }
    return image.format.read(image.address(at));
  };
  if (const int channel = request / kChannel; request & kGathers) {
    return {fetch(2)[channel], fetch(3)[channel], fetch(1)[channel], fetch(0)[channel]};
  }
  if (!blends) return fetch(0);
  std::array<double, 4> sums = {};
  for (int corner = 0; corner < 1 << image.dimensions; corner++) {
    double weight = 1;
    for (int axis = 0; axis < 3; axis++)
      weight *= corner >> axis & 1 ? weights[axis] : 1 - weights[axis];
    if (weight == 0) continue;
    const Texel texel = fetch(corner);
    for (int index = 0; index < 4; index++)
      sums[index] += weight * std::bit_cast<float>(texel[index]);
  }
  return std::bit_cast<Texel>(
      std::array<float, 4>{float(sums[0]), float(sums[1]), float(sums[2]), float(sums[3])});
}

using Pairs = std::array<uint64_t, 2>;

uint64_t pair_of(const Texel& texel, int request) {
  return std::bit_cast<Pairs>(texel)[request & kSecondPair];
}

}  // namespace
}  // namespace crosswave

using namespace crosswave;

// Each call gives two of the four channels.
extern "C" uint64_t crosswave_read_image(Wave* wave, int request, uint64_t first, uint64_t second,
                                         uint32_t third, int32_t x, int32_t y, int32_t z,
                                         uint64_t modes, uint64_t filters) {
  const ImageView image(wave, first, second, third);
  if (!(request & kIsSampled)) return pair_of(image.format.read(image.address({x, y, z})), request);
  const auto place = std::bit_cast<std::array<float, 3>>(std::array{x, y, z});
  return pair_of(sampled(image, request, modes, filters, place), request);
}

extern "C" void crosswave_write_image(Wave* wave, uint64_t first, uint64_t second, uint32_t third,
                                      int32_t x, int32_t y, int32_t z, uint64_t low,
                                      uint64_t high) {
  const ImageView image(wave, first, second, third);
  image.format.write(image.address({x, y, z}), std::bit_cast<Texel>(Pairs{low, high}));
}

extern "C" uint64_t crosswave_read_texel(Wave* wave, int request, const char* address,
                                         uint32_t word) {
  return pair_of(format_of_buffer(wave, word).read(address), request);
}

extern "C" void crosswave_write_texel(Wave* wave, char* address, uint32_t word, uint64_t low,
                                      uint64_t high) {
  format_of_buffer(wave, word).write(address, std::bit_cast<Texel>(Pairs{low, high}));
}
