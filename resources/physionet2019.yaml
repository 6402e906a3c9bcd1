# The public training set of the PhysioNet/Computing in Cardiology Challenge 2019, version 1.0.0.
bucket: physionet-open
region: us-east-1
prefix: challenge-2019/1.0.0/training
parts:  # sha256 is of the files' contents, joined in name order
  training_setA:
    files: 20336
    sha256: 8650920bb1779d4e85ffb6ddd415cfb6b124c7368b88c098a46c6b4b15cce6bc
  training_setB:
    files: 20000
    sha256: 0077c753f3f69e2ff238043c92e7b58f910f7b6141d24083d3dd97df1e737dca
