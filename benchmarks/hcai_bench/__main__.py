from hcai_bench.cli import main

main()
