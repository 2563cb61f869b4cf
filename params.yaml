# Everything that decides a result. Snakemake checks this file before it starts a job, and reruns
# only what a change touches. A key that is left out takes its default.

lake:
  lakes:
    mendota:
      source: mendota           # mendota, fcr or synthetic
      test_from: 2013-04-08     # first day of the test period
      example_date: 2013-10-15  # the profile in the figures; default: the most stratified
    fcr:
      source: fcr
      test_from: 2017-01-01
      training:                 # replaces these keys of lake.training for this lake
        input_dropout: 0.2
        readout_weight: 3.0
  models: [lstm, pgl, pga]
  fractions: [10, 20, 30, 40, 50, 100]  # % of the training observations, drawn by whole dates
  headline_fraction: 40         # % behind the tables and the metrics file
  samples: 100                  # dropout samples per run
  embedding:                    # the temporal autoencoder
    days: 7                     # days of weather before the profile's own
    size: 5                     # numbers per day
    steps: 1000                 # gradient steps
    seed: 0
  training:
    runs: 10                    # fits with their own dates and initial weights
    seed: 0
    steps: 1200                 # gradient steps
    learning_rate: 0.02         # peak of the one-cycle schedule
    batch_dates: 20             # profiles per step
    validation_share: 0.1       # of the drawn dates, to choose the stopping point
    dropout: 0.2                # probability, in training and in sampling
    input_dropout: 0.0          # probability of dropping a feature from the LSTM's input
    temperature_weight: 0.2     # on the mean squared error in °C²
    norm_weight: 0.02           # on the Euclidean norm of all weights
    readout_weight: 0.02        # on the squared weights of the first layer towards temperature
  physics_weights:
    pgl: 1.0                    # on the fall of standardised density with depth
    pga: 1.0                    # on the mean squared error of standardised density

# The same keys for `snakemake demo`, which needs no download and writes below demo/.
demo:
  lake:
    lakes:
      synthetic:
        source: synthetic
        years: 4                # from 2001 on
        test_from: 2004-01-01
    fractions: [40, 100]
    samples: 50
    embedding:
      steps: 300
    training:
      runs: 3
      steps: 400
