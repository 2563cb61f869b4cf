# Everything that decides a result. Uncomment a study, name your files, and run `snakemake`.
# A key that is left out takes its default. Dates need quotes.
# `thalweg init --public DIR` writes every key, with the studies on public data.

preset: null                    # or large, for a GPU

# lake:
#   lakes:
#     tarn:
#       source: files
#       profiles: own/profiles.csv        # time, depth, temperature
#       weather: own/weather.csv          # time, air_temperature, and what else you have
#       test_from: "2002-07-01"           # first day of the test period
#       # bathymetry: own/bathymetry.csv  # depth, area
#       # secchi: 2.5                     # m
#     # mendota: {source: mendota, test_from: "2013-04-08"}  # public data, downloaded for you
#   models: [thalweg]                     # and normals, or the paper's: lstm, pgl, pga
#   fractions: [100]                      # % of the training observations
#   headline_fraction: 100
#   samples: 100                          # per run

# runoff:
#   data:
#     weir:
#       source: file
#       file: own/gauge.csv
#       reading: {flow: Q, rain: P}       # and the other options of `thalweg runoff fit`
#       train: ["2022-01-01", "2022-03-31"]  # first and last day
#       test: ["2022-04-01", "2022-06-30"]
#       models: [thalweg]                 # and the paper's: modpods, modpods_tpe

# basins:
#   data: {source: folder, folder: own/basins}  # or {source: camels}, downloaded for you
#   train: ["2000-10-01", "2003-09-30"]
#   test: ["2003-10-01", "2004-03-31"]
