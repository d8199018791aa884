#include "experiments/command_line.hpp"

#include <CLI/CLI.hpp>

#include "engine/error.hpp"

namespace locres {
namespace {

constexpr int kBadInput = 2;

void add_device_flags(CLI::App& app, DeviceFlags& flags) {
  app.add_option("--device", flags.device, "auto takes a GPU if there is one")
      ->check(CLI::IsMember({"auto", "cpu", "cuda"}));
  app.add_option("--precision", flags.precision)->check(CLI::IsMember({"f32", "f64"}));
  app.add_option("--threads", flags.threads, "Threads of the CPU device (default: all cores)")
      ->check(CLI::Range(1, 1024));
  app.add_flag("--quiet", flags.quiet, "Print only results and errors");
}

void add_problem_flags(CLI::App& app, TrainFlags& flags) {
  app.add_option("--seed", flags.seed, "Seeds the weights, the points and the noise");
  app.add_option("--model", flags.model)->check(CLI::IsMember({"locres", "resnet", "rbf", "pinn"}));
  app.add_option("--set", flags.sets,
                 "Change a key of the problem, as in model.width=64 (repeatable)")
      ->type_name("KEY=JSON")
      ->allow_extra_args(false);
  add_device_flags(app, flags);
}

void add_train_flags(CLI::App& app, TrainFlags& flags) {
  app.add_option("--out", flags.out, "The run folder (default: a new one under runs/)")
      ->type_name("DIR");
  app.add_option("--steps", flags.steps, "Training steps in all")
      ->check(CLI::Range(0, 1'000'000'000));
  add_problem_flags(app, flags);
}

int run(CLI::App& app, int argc, char** argv, const std::function<int()>& command) {
  try {
    app.parse(argc, argv);
    const int status = command();
    if (std::fflush(stdout) != 0)
      throw std::system_error(errno, std::generic_category(), "cannot write the results");
    return status;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kBadInput;
  } catch (const InputError& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return kBadInput;
  } catch (const std::bad_alloc&) {
    fmt::print(stderr, "error: out of memory\n");
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
  }
  return EXIT_FAILURE;
}

}  // namespace

int run_locres(int argc, char** argv, const Commands& commands) {
  CLI::App app("Solves differential equations, and fits their unknowns, with neural networks.",
               "locres");
  app.require_subcommand(1);

  TrainFlags problem_flags;
  CLI::App& train = *app.add_subcommand("train", "Train a problem file");
  train.add_option("problem", problem_flags.problem)->required()->type_name("PROBLEM.json");
  add_train_flags(train, problem_flags);

  PredictFlags predict_flags;
  CLI::App& predict = *app.add_subcommand("predict", "Evaluate a trained run, as CSV");
  predict.add_option("run", predict_flags.run, "A run folder")->required()->type_name("DIR");
  predict.add_option("--points", predict_flags.points, "A table with a column for each coordinate")
      ->required()
      ->type_name("FILE");
  predict.add_option("--what", predict_flags.what,
                     "Expressions, as in \"u,u_x\" (default: the fields)");
  predict.add_option("--header", predict_flags.header, "Names for a file without any, as in x,t")
      ->delimiter(',')
      ->allow_extra_args(false);
  predict.add_option("--decimal", predict_flags.decimal, "The file's decimal mark")
      ->check(CLI::IsMember({".", ","}));
  add_device_flags(predict, predict_flags);

  CLI::App& check = *app.add_subcommand("check", "Compare the fused path with the float64 tape");
  check.add_option("problem", problem_flags.problem, "Default: the paper's EKdV problem")
      ->type_name("PROBLEM.json");
  add_problem_flags(check, problem_flags);
  for (CLI::App* command : {&train, &check}) {
    command
        ->add_option("--data", problem_flags.data_folder,
                     "The folder with the files that `data` and `reference` name")
        ->check(CLI::ExistingPath)
        ->type_name("DIR");
  }

  return run(app, argc, argv, [&] {
    if (predict) return commands.predict(predict_flags);
    return train ? commands.train(problem_flags) : commands.check(problem_flags);
  });
}

int run_experiment(int argc, char** argv, const Experiment& experiment) {
  CLI::App app(experiment.about);
  ExperimentFlags flags;
  app.add_option("--recipe", flags.recipe,
                 "fast: a small network and Gauss-Newton (default); paper: the paper's settings")
      ->check(CLI::IsMember({"fast", "paper"}));
  app.add_option("--data", flags.data, experiment.data)->type_name("FILE");
  app.add_option("--noise", flags.noise,
                 "Noise on conditions and data, as a share of their deviation");
  if (!experiment.variant.empty())
    app.add_flag(experiment.variant, flags.variant, experiment.about_variant);
  add_train_flags(app, flags);
  return run(app, argc, argv, [&] { return experiment.run(flags); });
}

}  // namespace locres
