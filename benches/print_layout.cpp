// CuTe's own print_layout on a 1024x1024 tile.
#include <cute/tensor.hpp>

int main() {
  cute::print_layout(cute::make_layout(cute::make_shape(1024, 1024), cute::LayoutRight{}));
}
