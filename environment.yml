name: ufldl
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - click>=8.2
  - matplotlib-base>=3.10
  - nbformat>=5.9
  - numpy>=2.0
  - pillow>=10.1
  - platformdirs>=4.2
  - requests>=2.32
  - scipy>=1.15
  - threadpoolctl>=3.5
  - tqdm>=4.66
  - pip
  # The course, the classroom and the tests; pyproject.toml lists them.
  - pip:
      - -e .[test]
