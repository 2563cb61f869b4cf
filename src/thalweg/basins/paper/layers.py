"""Each variant's uncertain layer, as "module:class"."""

LAYERS = {
    "kgssl": "thalweg.nn.stochastic:Layer",
    "bim": "thalweg.nn.stochastic:BayesByBackprop",
    "vae": "thalweg.nn.stochastic:Variational",
    "concrete_dropout": "thalweg.nn.stochastic:ConcreteDropout",
}
