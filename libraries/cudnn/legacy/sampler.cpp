// The spatial transformer: affine grids, and bilinear sampling at a grid's points.
//
// A point is (x, y), where -1 and 1 are the centres of an image's first and last pixels. Outside
// the image there are zeros.
#include <cmath>

#include "libraries/cudnn/core/matrix.h"
#include "libraries/cudnn/legacy/arguments.h"
#include "libraries/cudnn/legacy/calls.h"

namespace margay::libraries::cudnn::legacy {
namespace {

constexpr s64 kCostOfSample = 16;

/// Its layout is that of the output, packed.
struct SamplerDescriptor : Described {
  Tensor packedAt(const Dims& dims, Data data) const {
    demand(data.address != 0, "a tensor's pointer is null");
    return {packedLayout(layout.type, dims), data.address};
  }
  Tensor theta(Data data) const { return packedAt({get().dims[0], 2, 3}, data); }
  Tensor grid(Data data) const {
    return packedAt({get().dims[0], layout.dims[2], layout.dims[3], 2}, data);
  }

  void checkImages(const Layout& x, const Layout& y) const {
    demand(x.dims.size() == 4 && y.dims.size() == 4 && x.dims[0] == y.dims[0] &&
               x.dims[1] == y.dims[1],
           "the images must have four dimensions, and the same batch and channels");
    demand(y.dims[0] == get().dims[0] && y.dims[2] == layout.dims[2] && y.dims[3] == layout.dims[3],
           "the output must have the grid's lengths");
    demand(x.type == layout.type && y.type == layout.type, "the tensors' types must agree");
  }
};

void setSampler(SamplerDescriptor& descriptor, int kind, Type type, int rank, const int* dims) {
  demand(kind == 0, "the type of sampler is unknown");
  const Layout layout = packedLayout(type, dimsOf(rank, dims));
  layout.check();
  demandFloats(layout);
  storageOf(type);
  if (rank != 4) refuse("sampling in other than two dimensions");
  descriptor.layout = layout;
}

/// Multiplies each pixel's (x, y, 1) by theta; or, for the gradient, those of all pixels by the
/// grid.
void launchAffine(const Handle& handle, const Tensor& theta, const Tensor& grid, bool backward) {
  launchFor(handle, grid, costOf(grid.count(), 3), [=]<class T>(const Memory& memory, T) {
    const s64 height = grid.dims[1], width = grid.dims[2], pixels = height * width;
    const auto centre = [](s64 index, s64 count) {
      return count > 1 ? static_cast<T>(2 * index - count + 1) / static_cast<T>(count - 1) : -1;
    };
    const Array<T> centres = Array<T>::filled({pixels, 3}, 1);
    for (s64 at = 0; at < pixels; ++at) {
      centres.data[3 * at] = centre(at % width, width);
      centres.data[3 * at + 1] = centre(at / width, height);
    }
    const Array<T> given = load<T>(memory, backward ? grid : theta);
    const Array<T> result = roomFor<T>(memory, backward ? theta : grid);
    const Matrix<T> all{centres.data, pixels, 3};
    for (s64 image = 0; image < grid.dims[0]; ++image) {
      const Matrix<T> affine{(backward ? result : given).data + 6 * image, 2, 3};
      const Matrix<T> points{(backward ? given : result).data + 2 * pixels * image, pixels, 2};
      if (backward) {
        multiply(affine, points.transposed(), all);
      } else {
        multiply(points, all, affine.transposed());
      }
    }
    store(memory, backward ? theta : grid, result);
  });
}

void makeGrid(Handle& handle, SamplerDescriptor& how, Data theta, Data grid) {
  launchAffine(handle, how.theta(theta), how.grid(grid), false);
}

void differentiateGrid(Handle& handle, SamplerDescriptor& how, Data dGrid, Data dTheta) {
  launchAffine(handle, how.theta(dTheta), how.grid(dGrid), true);
}

/// A pixel beside a point, with its weight and the weight's derivatives by the point's x and y.
template <class T>
struct Neighbour {
  s64 place;
  T weight, byX, byY;
};

/// Visits those of the four that lie in a packed plane.
template <class T, class Visit>
void forEachNeighbour(const T* point, s64 height, s64 width, Visit visit) {
  const T across = static_cast<T>(width - 1) / 2, down = static_cast<T>(height - 1) / 2;
  const T x = (point[0] + 1) * across, y = (point[1] + 1) * down;
  if (!(x >= -1 && x < static_cast<T>(width) && y >= -1 && y < static_cast<T>(height))) return;
  const T left = std::floor(x), top = std::floor(y);
  for (const s64 below : {0, 1}) {
    for (const s64 right : {0, 1}) {
      const s64 row = static_cast<s64>(top) + below, column = static_cast<s64>(left) + right;
      if (row < 0 || row >= height || column < 0 || column >= width) continue;
      const T ofX = right != 0 ? x - left : 1 - (x - left),
              ofY = below != 0 ? y - top : 1 - (y - top);
      visit(Neighbour<T>{row * width + column, ofX * ofY, (right != 0 ? ofY : -ofY) * across,
                         (below != 0 ? ofX : -ofX) * down});
    }
  }
}

/// Calls `visit(neighbour, place in x, place in y, place in the grid)` for each channel of each
/// neighbour of each point, in packed tensors. One worker has a whole image.
template <class T, class Visit>
void forEachTerm(const Dims& x, const Array<T>& grid, Visit visit) {
  const s64 channels = x[1], plane = x[2] * x[3], points = grid.dims[1] * grid.dims[2];
  parallelFor(x[0], [&](s64 image) {
    for (s64 at = 0; at < points; ++at) {
      const s64 point = 2 * (image * points + at);
      forEachNeighbour(grid.data + point, x[2], x[3], [&](const Neighbour<T>& pixel) {
        for (s64 c = image * channels; c < (image + 1) * channels; ++c)
          visit(pixel, c * plane + pixel.place, c * points + at, point);
      });
    }
  });
}

void sample(Handle& handle, SamplerDescriptor& how, const void* alpha, TensorDescriptor& xIs,
            Data xAt, Data gridAt, const void* beta, TensorDescriptor& yIs, Data yAt) {
  const Tensor xTensor = xIs.at(xAt), yTensor = yIs.at(yAt), grid = how.grid(gridAt);
  how.checkImages(xTensor, yTensor);
  const Blend blend = blendFor(yTensor, alpha, beta);
  launchFor(
      handle, grid, costOf(yTensor.count(), kCostOfSample), [=]<class T>(const Memory& memory, T) {
        const Array<T> x = load<T>(memory, xTensor).packed(), y = Array<T>::filled(yTensor.dims, 0);
        forEachTerm(x.dims, load<T>(memory, grid),
                    [&](const Neighbour<T>& pixel, s64 from, s64 to, s64) {
                      y.data[to] += pixel.weight * x.data[from];
                    });
        store(memory, yTensor, y, blend);
      });
}

void differentiateSamples(Handle& handle, SamplerDescriptor& how, const void* alpha,
                          TensorDescriptor& xIs, Data xAt, const void* beta, TensorDescriptor& dxIs,
                          Data dxAt, const void* gridAlpha, TensorDescriptor& dyIs, Data dyAt,
                          Data gridAt, const void* gridBeta, Data dGridAt) {
  const Tensor xTensor = xIs.at(xAt), dxTensor = dxIs.at(dxAt), dyTensor = dyIs.at(dyAt);
  const Tensor grid = how.grid(gridAt), dGridTensor = how.grid(dGridAt);
  demandAlike(xTensor, dxTensor);
  how.checkImages(xTensor, dyTensor);
  const Blend blend = blendFor(grid, alpha, beta), gridBlend = blendFor(grid, gridAlpha, gridBeta);
  launchFor(
      handle, grid, costOf(dyTensor.count(), kCostOfSample), [=]<class T>(const Memory& memory, T) {
        const Array<T> x = load<T>(memory, xTensor).packed(),
                       dy = load<T>(memory, dyTensor).packed();
        const Array<T> dx = Array<T>::filled(x.dims, 0), dGrid = Array<T>::filled(grid.dims, 0);
        forEachTerm(x.dims, load<T>(memory, grid),
                    [&](const Neighbour<T>& pixel, s64 from, s64 to, s64 point) {
                      dx.data[from] += pixel.weight * dy.data[to];
                      dGrid.data[point] += pixel.byX * x.data[from] * dy.data[to];
                      dGrid.data[point + 1] += pixel.byY * x.data[from] * dy.data[to];
                    });
        store(memory, dxTensor, dx, blend);
        store(memory, dGridTensor, dGrid, gridBlend);
      });
}

}  // namespace

void addSamplerCalls(Calls& calls) {
  addDescriptor<SamplerDescriptor>(calls, "SpatialTransformer");
  calls.add<setSampler>("cudnnSetSpatialTransformerNdDescriptor");
  calls.add<makeGrid>("cudnnSpatialTfGridGeneratorForward");
  calls.add<differentiateGrid>("cudnnSpatialTfGridGeneratorBackward");
  calls.add<sample>("cudnnSpatialTfSamplerForward");
  calls.add<differentiateSamples>("cudnnSpatialTfSamplerBackward");
}

}  // namespace margay::libraries::cudnn::legacy
