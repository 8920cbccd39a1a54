// NVTX's C++ interface. Colours, categories and handles keep their values. Nothing is recorded.
#ifndef CROSSWAVE_NVTX_RANGES_H
#define CROSSWAVE_NVTX_RANGES_H

#include <cstddef>

#include "nvtx.h"

namespace crosswave {

struct Unrecorded {
  template <class... Description>
  constexpr Unrecorded(const Description&...) noexcept {}
};

// A destructor keeps compilers from calling a range an unused variable.
struct UnrecordedRange : Unrecorded {
  using Unrecorded::Unrecorded;
  ~UnrecordedRange() {}
};

}  // namespace crosswave

#define NVTX3_CPP_DEFINITIONS_V1_0

namespace nvtx3 {
inline namespace v1 {

struct domain {
  struct global {};

  template <class Domain = global>
  static const domain& get() {
    static const domain only = {};
    return only;
  }

  operator nvtxDomainHandle_t() const { return nullptr; }
};

struct rgb {
  using component_type = uint8_t;
  constexpr rgb(uint8_t r, uint8_t g, uint8_t b) noexcept : red(r), green(g), blue(b) {}
  uint8_t red, green, blue;
};

struct argb : rgb {
  constexpr argb(uint8_t a, uint8_t r, uint8_t g, uint8_t b) noexcept : rgb(r, g, b), alpha(a) {}
  uint8_t alpha;
};

class color {
 public:
  using value_type = uint32_t;
  constexpr explicit color(uint32_t code) noexcept : code_(code) {}
  constexpr color(argb c) noexcept
      : code_(uint32_t(c.alpha) << 24 | uint32_t(c.red << 16 | c.green << 8 | c.blue)) {}
  constexpr color(rgb c) noexcept : color(argb(255, c.red, c.green, c.blue)) {}
  constexpr uint32_t get_value() const noexcept { return code_; }
  constexpr nvtxColorType_t get_type() const noexcept { return NVTX_COLOR_ARGB; }

 private:
  uint32_t code_;
};

class category {
 public:
  using id_type = uint32_t;
  constexpr explicit category(uint32_t id) noexcept : id_(id) {}
  constexpr uint32_t get_id() const noexcept { return id_; }

 private:
  uint32_t id_;
};

template <class Domain = domain::global>
struct named_category_in : category {
  named_category_in(uint32_t id, crosswave::Unrecorded) noexcept : category(id) {}

  template <class Category>
  static const named_category_in& get() {
    static const named_category_in only(Category::id, {});
    return only;
  }
};

class range_handle {
 public:
  using value_type = nvtxRangeId_t;
  constexpr range_handle(std::nullptr_t = nullptr) noexcept : id_(0) {}
  constexpr explicit range_handle(value_type id) noexcept : id_(id) {}
  constexpr value_type get_value() const noexcept { return id_; }
  constexpr explicit operator bool() const noexcept { return id_ != 0; }
  friend constexpr bool operator==(range_handle a, range_handle b) { return a.id_ == b.id_; }
  friend constexpr bool operator!=(range_handle a, range_handle b) { return a.id_ != b.id_; }

 private:
  value_type id_;
};

#define CW_UNRECORDED(name, Base) \
  struct name : crosswave::Base { \
    using Base::Base;             \
  };

CW_UNRECORDED(message, Unrecorded)
CW_UNRECORDED(payload, Unrecorded)

template <class Domain = domain::global>
CW_UNRECORDED(scoped_range_in, UnrecordedRange)

template <class Domain = domain::global>
CW_UNRECORDED(unique_range_in, UnrecordedRange)
#undef CW_UNRECORDED

// `get` is for the calls of the C interface, which read nothing.
struct event_attributes : crosswave::Unrecorded {
  using value_type = nvtxEventAttributes_t;
  using Unrecorded::Unrecorded;

  const value_type* get() const noexcept {
    static const value_type blank = {NVTX_VERSION, sizeof blank, 0, 0, 0, 0, 0, {0}, 0, {nullptr}};
    return &blank;
  }
};

template <class Domain = domain::global>
struct registered_string_in : crosswave::Unrecorded {
  using Unrecorded::Unrecorded;
  nvtxStringHandle_t get_handle() const noexcept { return nullptr; }

  template <class Text>
  static const registered_string_in& get() {
    static const registered_string_in only = {};
    return only;
  }
};

namespace detail {

template <class Domain = domain::global>
struct optional_scoped_range_in {
  void begin(const event_attributes&) noexcept {}
};

}  // namespace detail

using named_category = named_category_in<>;
using registered_string = registered_string_in<>;
using scoped_range = scoped_range_in<>;
using unique_range = unique_range_in<>;

template <class Domain = domain::global, class... Description>
void mark_in(const Description&...) {}

template <class... Description>
void mark(const Description&...) {}

template <class Domain = domain::global, class... Description>
range_handle start_range_in(const Description&...) {
  return {};
}

template <class... Description>
range_handle start_range(const Description&...) {
  return {};
}

template <class Domain = domain::global>
void end_range_in(range_handle) {}

inline void end_range(range_handle) {}

}  // namespace v1
}  // namespace nvtx3

#define NVTX3_V1_FUNC_RANGE() (void)0;
#define NVTX3_V1_FUNC_RANGE_IN(Domain) (void)0;
#define NVTX3_V1_FUNC_RANGE_IF(condition) (void)(condition);
#define NVTX3_V1_FUNC_RANGE_IF_IN(Domain, condition) (void)(condition);
#define NVTX3_FUNC_RANGE NVTX3_V1_FUNC_RANGE
#define NVTX3_FUNC_RANGE_IN NVTX3_V1_FUNC_RANGE_IN
#define NVTX3_FUNC_RANGE_IF NVTX3_V1_FUNC_RANGE_IF
#define NVTX3_FUNC_RANGE_IF_IN NVTX3_V1_FUNC_RANGE_IF_IN

#endif
