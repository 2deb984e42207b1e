// Catch2, whichever major version the distribution ships.
#pragma once

#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include <string>

/// For CHECK_THAT: matches text that contains `words`, in either case.
inline auto mentions(const std::string &words) {
#if __has_include(<catch2/catch_test_macros.hpp>)
  return Catch::Matchers::ContainsSubstring(words, Catch::CaseSensitive::No);
#else
  return Catch::Matchers::Contains(words, Catch::CaseSensitive::No);
#endif
}
