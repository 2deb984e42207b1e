// What every generated program includes: the wrappers, and a way to print values as JSON.
#ifndef GENERATED_SUPPORT_H
#define GENERATED_SUPPORT_H

#include <absl/functional/any_invocable.h>
#include <absl/functional/function_ref.h>
#include <boost/function.hpp>
#include <llvm/ADT/FunctionExtras.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <array>
#include <deque>
#include <functional>
#include <future>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#ifdef __BLOCKS__
#include <Block.h>
#endif

#if __cpp_lib_move_only_function
#define MOVE_ONLY std::move_only_function
#define MOVE_ONLY_NAME "std::move_only_function"
#else
#define MOVE_ONLY absl::AnyInvocable
#define MOVE_ONLY_NAME "absl::AnyInvocable"
#endif

// Printing is not under test, and optimising it would take most of the compiler's time.
#ifdef __clang__
#define UNOPTIMISED __attribute__((noinline, optnone))
#else
#define UNOPTIMISED __attribute__((noinline, optimize("O0")))
#endif

extern "C" void checkpoint();

/// Starts a value. One begun inside another is its child or, after body(), its capture.
void beginValue(const char *name = nullptr, const char *type = nullptr,
                const char *modes = nullptr);
void endValue();
/// Says that the current value is a closure whose body begins on this line.
void body(int line);
void enumerator(const char *name);
void isEmpty();
void isUnordered();

void print(bool value);
void print(long long value);
void print(unsigned long long value);
void print(double value);
void print(const char *value);
void print(std::string_view value);
void print(const std::string &value);

template <class T>
UNOPTIMISED void part(const T &value, const char *name = nullptr, const char *type = nullptr,
                      const char *modes = nullptr);

template <class T> UNOPTIMISED void describe(const T &value) {
  if constexpr (requires { value.describeMembers(); }) {
    value.describeMembers();
  } else if constexpr (std::is_enum_v<T>) {
    enumerator(nameOf(value));
    print(static_cast<long long>(value));
  } else if constexpr (std::is_floating_point_v<T>) {
    print(static_cast<double>(value));
  } else if constexpr (std::is_integral_v<T> && std::is_signed_v<T>) {
    print(static_cast<long long>(value));
  } else if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
    print(static_cast<unsigned long long>(value));
  } else if constexpr (std::is_same_v<T, bool> || std::is_convertible_v<T, std::string_view>) {
    print(value);
  } else if constexpr (requires { value.lock(); }) {
    describe(*value.lock());
  } else if constexpr (requires { value.begin(); }) {
    if constexpr (requires { value.bucket_count(); })
      isUnordered();
    for (const auto &element : value)
      if constexpr (requires { typename T::mapped_type; }) {
        beginValue();
        part(element.first, "key");
        part(element.second, "value");
        endValue();
      } else {
        part<typename T::value_type>(element);
      }
  } else if constexpr (requires { *value; }) {
    value ? describe(*value) : isEmpty();
  } else {
    part(std::get<0>(value));
    part(std::get<1>(value));
    if constexpr (std::tuple_size_v<T> == 3)
      part(std::get<2>(value));
  }
}

template <class T>
UNOPTIMISED void part(const T &value, const char *name, const char *type, const char *modes) {
  beginValue(name, type, modes);
  describe(value);
  endValue();
}

/// A weak pointer whose object is never released.
template <class T> std::weak_ptr<T> keptAlive(std::shared_ptr<T> owner) {
  return *new std::shared_ptr<T>(std::move(owner));
}

#endif
