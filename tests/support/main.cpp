// Catch2 3 has this in a library.
#define CATCH_CONFIG_MAIN
#include <catch2/catch.hpp>
