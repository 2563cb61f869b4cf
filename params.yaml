# Everything that decides a result. Snakemake checks this file before it starts a job, and reruns
# only what a change touches. A key that is left out takes its default.

preset: null                    # or large, for a GPU

lake:
  lakes:
    mendota:
      source: mendota           # see docs/data.md for the others
      test_from: "2013-04-08"   # first day of the test period; DVC needs dates in quotes
      example_date: "2013-10-15" # the profile in the figures; default: the most stratified
      checks: [filling, thermocline]  # further tests of the default; see docs/lake.md
      leads: [1, 7, 14]         # of its hindcasts, in days; [] leaves them out
    fcr:
      source: fcr
      test_from: "2017-01-01"
      leads: []
      checks: [thermocline]
    langtjern:
      source: langtjern
      test_from: "2016-09-01"
      models: [thalweg, normals]  # these four keys replace the study's
      fractions: [100]
      headline_fraction: 100
      training: {runs: 1}
      checks: [summer_only, filling, thermocline]
    sparkling:
      source: sparkling
      test_from: "2006-01-01"
      leads: []
      models: [thalweg, normals]
      fractions: [100]
      headline_fraction: 100
      training: {runs: 1}
      checks: [summer_only, ice, thermocline]
    sunapee:
      source: sunapee
      test_from: "2013-01-01"
      models: [thalweg, normals]
      fractions: [100]
      headline_fraction: 100
      training: {runs: 1}
      checks: [thermocline]
    wainamu:
      source: wainamu
      test_from: "2017-08-01"
      leads: []
      models: [thalweg, normals]
      fractions: [100]
      headline_fraction: 100
      training: {runs: 1}
      checks: [thermocline]
  models: [lstm, pgl, pga, thalweg, thalweg_no_glm]
  fractions: [10, 20, 30, 40, 50, 100]  # % of the training observations, drawn by whole dates
  headline_fraction: 40         # % behind the tables and the metrics file
  other_runs: 3                 # of the default model, at the other fractions
  samples: 100                  # per run
  embedding:                    # the temporal autoencoder; each run has its own
    days: 7                     # days of weather before the profile's own
    size: 5                     # numbers per day
    steps: 1000                 # gradient steps
    seed: 0
  training:
    runs: 10                    # fits with their own dates and initial weights
    seed: 0                     # the keys below are for the paper's networks alone
    steps: 1000                 # gradient steps
    learning_rate: 0.02         # peak of the one-cycle schedule
    batch_dates: 20             # profiles per step
    validation_share: 0.1       # of the drawn dates, to choose the stopping point
    dropout: 0.2                # probability, in training and in sampling
    input_dropout: 0.2          # probability of dropping a feature from a gate of the LSTM
    temperature_weight: 0.2     # on the mean squared error in °C²
    norm_weight: 0.02           # on the Euclidean norm of all weights
    readout_weight: 0.5         # on PGA-LSTM's squared weights from the features to temperature
  physics_weights:
    pgl: 1.0                    # on the fall of standardised density with depth
    pga: 1.0                    # on the mean squared error of standardised density

camels:
  folder: null                  # a CAMELS-US that you have unpacked; null downloads the 531 basins
  forcing: maurer_extended      # with a folder also maurer, daymet or nldas

runoff:
  data:
    camels:
      source: camels            # see docs/data.md for the others
      train: ["1999-10-01", "2008-09-30"]  # first and last day
      test: ["1989-10-01", "1999-09-30"]
      models: [thalweg, modpods]  # default: modpods_tpe too; the figures show the first
      jobs: 8                   # that share the gauges
      leads: [1, 3, 7]          # of its hindcasts, in steps; [] leaves them out
    hupsel:
      source: hupsel
      leads: [1, 6, 24]
      train: ["2011-02-01", "2012-08-31"]
      test: ["2012-09-01", "2013-09-10"]
    sewers:                     # in this set and the next four, each gauge has its own periods
      source: sewers
      leads: [1, 6, 24]
      diurnal: true             # gives the default model a dry-weather pattern
      models: [thalweg, rtk, pattern]
    meter_2011:
      source: meter_2011
      leads: [1, 6, 24]
      diurnal: true
      models: [thalweg, rtk, pattern]
    france:
      source: france
      past_years_every: 61      # steps between the issues of a hindcast in past years' weather
    australia:
      source: australia
    wye:
      source: wye
      leads: [1, 6, 24]
    two_kernels:                # synthetic sets train on 2022 and test on 2023
      source: two_kernels
      leads: []
    two_kernels_noisy:
      source: two_kernels
      noise: 0.02               # standard deviation, as a share of the flow
      leads: []
    two_kernels_varied:
      source: two_kernels
      noise: 0.02
      gauges: 12                # each with other true kernels and other rain
      leads: []
      seed: 1
      models: [thalweg, modpods]
    sewer:
      source: sewer
      leads: []
      noise: 0.05
      diurnal: true
  samples: 100                  # hydrographs per gauge, for the CRPS
  seed: 0
  modpods:
    max_order: 3                # of the polynomial
    max_kernels: 2              # for each input; validation data choose the order and the kernels
    min_gain: 0.005             # in R² of dq/dt, that each kernel after the second must bring
    trials: 100                 # of TPE, per kernel and search
    seed: 0                     # of TPE

basins:
  data:
    source: camels              # or synthetic
  train: ["1999-10-01", "2008-09-30"]  # first and last day
  test: ["1989-10-01", "1999-09-30"]
  runs: 5                       # of each published model; a verdict on a claim needs five
  reference_runs: 3             # at most, for the west and for other sources of attributes
  members: 4                    # of the default forward model
  unseen_members: 2             # at most, for flow without a gauge
  leads: [1, 3, 7]              # of the hindcasts, in days
  jobs: 4                       # that share the fits of each basin's equation
  samples: 100                  # of attributes and of hydrographs, per basin
  draws: 5                      # sampled attributes that each small network is run on
  damage:                       # to the training attributes, which the models then recover
    hidden: [10, 50, 90]        # percent
    corrupted: 5                # percent of those that are left
  tuning:                       # each of: the loss weights, BIM's prior and KL weight, UBL's phase
    trials: 8
    steps: 300                  # gradient steps of a trial
  inverse:
    units: 32                   # LSTM cells in each direction, and in the decoder
    embedding: 32
    batch_basins: 16            # with two windows of a year each
    steps: 1000
    learning_rate: 0.02         # peak of the one-cycle schedule
    temperature: 0.5            # τ of the contrastive loss
    seed: 0
  small:                        # the forward network that compares sources of attributes
    units: 32
    steps: 1500
    batch: 32                   # windows
    wind_up: 180                # days of spin-up before the 270 that are scored
    learning_rate: 0.015
    dropout: 0.05               # of the LSTM's output
    static_noise: 0.2           # on the static inputs in training, in standard deviations
    daily_noise: 0.0            # the same on the daily inputs
    seed: 0
  default:                      # the default forward model; the same keys
    units: 64
    steps: 7000
    batch: 24
    wind_up: 180
    learning_rate: 0.008
    dropout: 0.05
    static_noise: 0.2
    daily_noise: 0.07
    dropped: 0.3                # share of the windows that lack some inputs
    ungauged: 0.15              # that know nothing of the basin's flow
    updated: 0.35               # that are told the last observed flow
    twin: 0.25                  # further steps of each network's twin for forecasts, as a share
    seed: 0
  benchmark:                    # the same for `flow` on CAMELS-US, which has all inputs
    dropped: 0
    ungauged: 0

# A preset replaces these of the keys above.
presets:
  large:                        # the 256 cells and the year of spin-up of Kratzert et al. (2019)
    basins:
      reference_runs: 5
      members: 8
      unseen_members: 8
      tuning: {trials: 30, steps: 1000}
      inverse: {batch_basins: 64, steps: 4000, learning_rate: 0.01}
      small: {units: 256, steps: 10000, batch: 128, wind_up: 365, learning_rate: 0.002}
      default: {units: 256, steps: 10000, batch: 128, wind_up: 365, learning_rate: 0.002}
      benchmark: {units: 256, steps: 10000, batch: 128, wind_up: 365, learning_rate: 0.002}

# The same keys for `snakemake demo`, which needs no download and writes below demo/.
demo:
  lake:
    lakes:
      synthetic:
        source: synthetic
        years: 4                # from 2001 on
        test_from: "2004-01-01"
        leads: [5, 10, 15]      # its casts are five days apart
    fractions: [40, 100]
    samples: 50
    embedding:
      steps: 300
    training:
      runs: 3
      steps: 400
  runoff:
    data:
      two_kernels: {source: two_kernels, noise: 0.02, gauges: 2, models: [thalweg, modpods]}
      sewer: {source: sewer, noise: 0.05, diurnal: true, models: [thalweg, modpods]}
  basins:
    data: {source: synthetic, basins: 40, years: 6}
    train: ["2000-10-01", "2004-09-30"]
    test: ["2004-10-01", "2006-09-30"]
    runs: 1
    members: 1
    jobs: 1
    damage: {hidden: [50]}
    tuning: {trials: 2, steps: 30}
    inverse: {steps: 100, units: 16, batch_basins: 8}
    small: {steps: 200, units: 16, batch: 16}
    default: {steps: 200, units: 16, batch: 16}
