// Builds one of the benchmark's formulas with one of Halide's autoschedulers, at fixed sizes.
//   PROGRAM KERNEL SCHEDULER THREADS TARGET CACHE_BYTES OBJECT SIZE...
// It writes the object file, and prints C for `peer`, which takes the kernel's scalars and arrays.
#include <Halide.h>

#include <cstdio>
#include <string>
#include <vector>

using namespace Halide;

namespace {

// BigDFT's filters, from the offsets -8, -7 and 0.
const double MAGIC[] = {8.4334247333529341e-7,  -1.2905572013420610e-5, 8.7629844762105596e-5,
                        -3.0158038132690463e-4, 1.7472371367299390e-3,  -9.4204703020108039e-3,
                        2.3738214637249424e-2,  6.1262589583120798e-2,  0.99404156978340040,
                        -6.0489528919698352e-2, -2.1030251609303814e-2, 1.3372634148547948e-2,
                        -3.4412814449349386e-3, 4.9443227688689919e-4,  -5.1859868811734329e-5,
                        2.7273449291197966e-6};
const double LOW_PASS[] = {-0.0033824159510050026, -0.00054213233180001069, 0.031695087811525991,
                           0.0076074873249766082,  -0.14329423835127266,    -0.061273359067811078,
                           0.48135965125905339,    0.77718575169962803,     0.36444189483617894,
                           -0.051945838107881801,  -0.027219029917103486,   0.049137179673730287,
                           0.0038087520138944895,  -0.014952258337062199,   -0.00030292051472413308,
                           0.0018899503327676892};
const double SECOND_DERIVATIVE[] = {
    -3.5536922899131902,    2.2191465938911164,     -0.61561414655700695,   0.23717805821538056,
    -0.082266399974212334,  0.022070291884822555,   -4.0976568934263382e-3, 4.5167920287502235e-4,
    -2.3982285245075997e-5, 2.0904234952920366e-6,  -3.7230763047369276e-7, -1.0585705549674147e-8,
    -5.8138798302825405e-11, 2.7080049362631944e-13, -6.9244749406392002e-18};

using Shape = std::vector<int>; // the contiguous dimension first

// The pipeline's arguments, as Halide and as C see them.
struct Problem {
    std::vector<Argument> arguments;
    std::string parameters, buffers, values;
    Func result{"result"};

    // `border` elements at each end of a dimension lie outside the buffer.
    void describe(OutputImageParam array, const Shape &shape, const Shape &border)
    {
        std::string name = array.name(), dimensions;
        int stride = 1, skipped = 0;
        for (int i = 0; i < (int)shape.size(); stride *= shape[i++]) {
            int first = border.empty() ? 0 : border[i], extent = shape[i] - 2 * first;
            array.dim(i).set_bounds(first, extent).set_stride(stride).set_estimate(first, extent);
            dimensions += "{" + std::to_string(first) + ", " + std::to_string(extent) + ", " +
                          std::to_string(stride) + "}, ";
            skipped += first * stride * array.type().bytes();
        }
        name = "array" + std::to_string(buffers.size());
        parameters += (parameters.empty() ? "void *" : ", void *") + name;
        buffers += "    halide_buffer_t " + name + "_buffer = {.host = (uint8_t *)" + name + " + " +
                   std::to_string(skipped) + ", .type = {" + std::to_string(array.type().code()) +
                   ", " + std::to_string(array.type().bits()) +
                   ", 1}, .dimensions = " + std::to_string(shape.size()) +
                   ", .dim = (halide_dimension_t[]){" + dimensions + "}};\n";
        values += (values.empty() ? "&" : ", &") + name + "_buffer";
    }

    ImageParam input(Type type, const Shape &shape)
    {
        ImageParam array(type, (int)shape.size());
        array.set_host_alignment(64);
        describe(array, shape, {});
        arguments.push_back(array);
        return array;
    }

    Expr scalar()
    {
        Param<double> value;
        value.set_estimate(0.5);
        arguments.push_back(value);
        parameters += ", double scalar";
        values += ", scalar";
        return value;
    }

    void output(const Shape &shape, const Shape &border = {})
    {
        describe(result.output_buffer(), shape, border);
        for (int i = 0; i < (int)shape.size(); i++) {
            int first = border.empty() ? 0 : border[i];
            result.set_estimate(result.args()[i], first, shape[i] - 2 * first);
        }
    }
};

// A row's bytes are one dimension, which suits the vectoriser best.
void laplace(Problem &problem, int width, int height)
{
    ImageParam source = problem.input(UInt(8), {3 * width, height});
    Var x, y;
    Func wide, across;
    wide(x, y) = cast<int16_t>(source(x, y));
    across(x, y) = wide(x - 3, y) + wide(x, y) + wide(x + 3, y);
    problem.result(x, y) = saturating_cast<uint8_t>(
        10 * wide(x, y) - (across(x, y - 1) + across(x, y) + across(x, y + 1)));
    problem.output({3 * width, height}, {3, 1});
}

struct Pass {
    const char *name;
    int bands, growth; // -1 if a line shrinks, 0 if it is periodic, 1 if it grows
    bool is_forward;
};

const Pass PASSES[] = {{"magic_per", 1, 0, true},      {"magic_per_t", 1, 0, false},
                       {"magic_grow", 1, 1, true},     {"magic_shrink", 1, -1, false},
                       {"analysis_per", 2, 0, true},   {"analysis_shrink", 2, -1, true},
                       {"synthesis_per", 2, 0, false}, {"synthesis_grow", 2, 1, false}};

Expr tap(int bands, int band, int offset)
{
    if (bands == 1)
        return Expr(MAGIC[offset + 8]);
    return Expr(band ? (offset % 2 ? -1 : 1) * LOW_PASS[8 - offset] : LOW_PASS[offset + 7]);
}

void filter_lines(Problem &problem, const Pass &pass, int n, int lines)
{
    int bands = pass.bands, first = bands == 1 ? -8 : -7, last = first + 15, reach = 16 / bands - 1;
    int inputs = pass.growth < 0 ? n + reach : n, outputs = pass.growth > 0 ? n + reach : n;
    int shift = !pass.growth ? 0
                : pass.is_forward ? (pass.growth > 0 ? -last : -first)
                                  : (pass.growth > 0 ? first : last);
    // Forward, the bands are the result's; the adjoint has them in its source.
    int length = pass.is_forward ? bands * inputs : inputs;
    ImageParam x = problem.input(Float(64), {length, pass.is_forward ? 1 : bands, lines});
    Region line = {{0, length}, {Expr(), Expr()}, {Expr(), Expr()}};
    Func source = pass.growth < 0 ? Func(x)
                  : pass.growth   ? BoundaryConditions::constant_exterior(x, Expr(0.0), line)
                                  : BoundaryConditions::repeat_image(x, line);
    Var i, j, part;
    std::vector<Expr> sums(bands, Expr(0.0));
    for (int own = 0; own < bands; own++)
        for (int l = first; l <= last; l++) {
            if (pass.is_forward)
                sums[own] += tap(bands, own, l) * source(bands * i + shift + l, 0, j);
            for (int band = 0; !pass.is_forward && band < bands; band++)
                if ((own + shift - l) % bands == 0)
                    sums[own] += tap(bands, band, l) * source(i + (own + shift - l) / bands, band, j);
        }
    if (bands == 1) {
        problem.result(j, i) = sums[0];
        return problem.output({lines, outputs});
    }
    Expr value = select(part == 0, sums[0], sums[1]);
    (pass.is_forward ? problem.result(j, i, part) : problem.result(j, part, i)) = value;
    problem.output(pass.is_forward ? Shape{lines, outputs, 2} : Shape{lines, 2, outputs});
}

// It need not transpose, as it has all three axes at once.
void magic_grid(Problem &problem, const Shape &shape)
{
    Func grid = problem.input(Float(64), shape);
    Var x, y, z;
    for (int axis = 0; axis < 3; axis++) {
        Region line(3);
        line[axis] = {0, shape[axis]};
        Func source = BoundaryConditions::repeat_image(grid, line);
        Expr sum(0.0);
        for (int l = -8; l < 8; l++)
            sum += tap(1, 0, l) *
                   source(x + (axis == 0) * l, y + (axis == 1) * l, z + (axis == 2) * l);
        grid = axis == 2 ? problem.result : Func();
        grid(x, y, z) = sum;
    }
    problem.output(shape);
}

void kinetic(Problem &problem, const Shape &shape, bool is_slab)
{
    ImageParam grid = problem.input(Float(64), shape), spacing = problem.input(Float(64), {3});
    Var x, y, z;
    Expr total = problem.scalar() * grid(x, y, z);
    for (int axis = 0; axis < 3; axis++) {
        Region line(3);
        line[axis] = {0, shape[axis]};
        Func source = is_slab && axis == 1
                          ? BoundaryConditions::constant_exterior(grid, Expr(0.0), line)
                          : BoundaryConditions::repeat_image(grid, line);
        auto at = [&](int l) -> Expr {
            return source(x + (axis == 0) * l, y + (axis == 1) * l, z + (axis == 2) * l);
        };
        Func derivative;
        Expr sum = Expr(SECOND_DERIVATIVE[0]) * at(0);
        for (int l = 1; l < 15; l++)
            sum += Expr(SECOND_DERIVATIVE[l]) * (at(-l) + at(l));
        derivative(x, y, z) = sum;
        total += Expr(-0.5) / (spacing(axis) * spacing(axis)) * derivative(x, y, z);
    }
    problem.result(x, y, z) = total;
    problem.output(shape);
}

} // namespace

int main(int count, char **words)
try {
    std::string kernel = words[1], scheduler = words[2];
    Shape sizes;
    for (int i = 7; i < count; i++)
        sizes.push_back(std::stoi(words[i]));
    Problem problem;
    for (const Pass &pass : PASSES)
        if (kernel == pass.name)
            filter_lines(problem, pass, sizes[0], sizes[1]);
    if (kernel == "laplace")
        laplace(problem, sizes[0], sizes[1]);
    if (kernel == "magic3d_per")
        magic_grid(problem, sizes);
    if (kernel == "kinetic_per" || kernel == "kinetic_slab")
        kinetic(problem, sizes, kernel == "kinetic_slab");

    Target target = Target(words[4]).with_feature(Target::NoAsserts);
    Pipeline pipeline(problem.result);
    pipeline.auto_schedule(scheduler, target,
                           MachineParams(std::stoi(words[3]), std::stoull(words[5]), 40));
    pipeline.compile_to_object(words[6], problem.arguments, "pipeline", target);
    std::printf("#include <HalideRuntime.h>\nint pipeline();\nvoid peer(%s)\n{\n%s"
                "    pipeline(%s);\n}\n",
                problem.parameters.c_str(), problem.buffers.c_str(), problem.values.c_str());
    return 0;
} catch (const Error &error) {
    std::fprintf(stderr, "Halide: %s\n", error.what());
    return 1;
}
