# The versions of requirements.txt: from conda-forge where it has them, else from pip.
name: crossward
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - jinja2=3.1.6
  - numpy=2.4.6
  - scipy=1.17.1
  - pip
  - pip:
      - altair==6.4.0
      - boto3==1.45.11
      - fastexcel==0.22.0
      - polars==2.2.0
      - pyarrow==27.0.0
      - pydantic==2.14.4
      - pyyaml==6.0.5
      - scikit-learn==1.9.1
      - snakemake==9.27.2
      - threadpoolctl==3.8.0
      - tqdm==4.70.2
      - vl-convert-python==1.9.0.post1
      - xgboost-cpu==3.2.0; sys_platform != 'darwin'
      - xgboost==3.2.0; sys_platform == 'darwin'
