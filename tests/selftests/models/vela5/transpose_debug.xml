<?xml version='1.0' encoding='UTF-8'?>
<debug source="v5/transpose">
<table name="perf_debug">
<![CDATA[
"id","ifm_shape_n","ifm_shape_h","ifm_shape_w","ifm_shape_c","ifm2_shape_n","ifm2_shape_h","ifm2_shape_w","ifm2_shape_c","ofm_shape_n","ofm_shape_h","ofm_shape_w","ofm_shape_c","ifm_slice_n","ifm_slice_h","ifm_slice_w","ifm_slice_c","ifm2_slice_n","ifm2_slice_h","ifm2_slice_w","ifm2_slice_c","ofm_slice_n","ofm_slice_h","ofm_slice_w","ofm_slice_c","ifm_offset_n","ifm_offset_h","ifm_offset_w","ifm_offset_c","ifm2_offset_n","ifm2_offset_h","ifm2_offset_w","ifm2_offset_c","ofm_offset_n","ofm_offset_h","ofm_offset_w","ofm_offset_c","ifm_strides_n","ifm_strides_h","ifm_strides_w","ifm_strides_c","ifm2_strides_n","ifm2_strides_h","ifm2_strides_w","ifm2_strides_c","ofm_strides_n","ofm_strides_h","ofm_strides_w","ofm_strides_c","ifm_stripe_n","ifm_stripe_h","ifm_stripe_w","ifm_stripe_c","ifm2_stripe_n","ifm2_stripe_h","ifm2_stripe_w","ifm2_stripe_c","ofm_stripe_n","ofm_stripe_h","ofm_stripe_w","ofm_stripe_c","ifm_memory","ifm2_memory","ofm_memory","ifm_format","ifm2_format","ofm_format","ifm_dtype","ifm2_dtype","ofm_dtype","ifm_pre_buffering","ifm2_pre_buffering","ifm_buffering","ifm2_buffering","transpose_type","reverse_type","time_index","cascade","weight_format","weight_dtype","weight_total_bytes","weight_max_range_bytes","weight_sub_streams","weight_distinct","weight_zero","scales_dtype","scales_total_bytes","scales_max_range_bytes","ofm_depth_slices","weight_pre_buffer","weight_buffering","weight_transfer_cycles","kernel_depth_multiplier","kernel_padding_T","kernel_padding_B","kernel_padding_L","kernel_padding_R","kernel_padding_N","kernel_padding_F","kernel_size_x","kernel_size_y","kernel_size_z","kernel_dilation_x","kernel_dilation_y","kernel_dilation_z","kernel_stride_x","kernel_stride_y","kernel_stride_z","shram_read_efficiency","shram_write_efficiency","shramLut_ac","shramLut_read","shramLut_write","shramFeatureMap_ac","shramFeatureMap_read","shramFeatureMap_write","shramWeights_ac","shramWeights_read","shramWeights_write","shramScales_ac","shramScales_read","shramScales_write","Sram_read_efficiency","Sram_write_efficiency","SramLut_ac","SramLut_read","SramLut_write","SramFeatureMap_ac","SramFeatureMap_read","SramFeatureMap_write","SramWeights_ac","SramWeights_read","SramWeights_write","SramScales_ac","SramScales_read","SramScales_write","Dram_read_efficiency","Dram_write_efficiency","DramLut_ac","DramLut_read","DramLut_write","DramFeatureMap_ac","DramFeatureMap_read","DramFeatureMap_write","DramWeights_ac","DramWeights_read","DramWeights_write","DramScales_ac","DramScales_read","DramScales_write"
22,1,8,8,16,0,0,0,0,1,8,8,16,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1,1,1,1,0,0,0,0,1,1,1,1,1,8,8,16,0,0,0,0,1,8,8,16,"Dram","","Sram","NHWC","","NHWC","Int8","","Int8",0,"","None","","None","None",0,0,"Default","UInt8",160,320,1,5,0,"","","","0|16","","","",1,0,0,0,0,0,0,1,1,0,1,1,0,1,1,0,"1.000000","1.000000","","","","","","","","","","","","","1.000000","1.000000","","","",64,0,1024,0,0,0,0,0,0,"1.000000","1.000000","","","",85,1024,0,13,160,0,13,160,0
30,1,8,8,16,0,0,0,0,1,16,8,8,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1,1,1,1,0,0,0,0,1,1,1,1,1,8,8,16,0,0,0,0,1,16,8,8,"Sram","","Sram","NHWC","","NHWC","Int8","","Int8",0,"","None","","NCWH","None",2,0,"","","","","","","","","","","0|8","","","",1,0,0,0,0,0,0,1,1,0,1,1,0,1,1,0,"1.000000","1.000000","","","","","","","","","","","","","1.000000","0.500000","","","",192,1024,2048,0,0,0,0,0,0,"1.000000","1.000000","","","","","","","","","","","",""
33,1,16,8,8,0,0,0,0,1,16,8,8,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1,1,1,1,0,0,0,0,1,1,1,1,1,16,8,8,0,0,0,0,1,16,8,8,"Sram","","Sram","NHWC","","NHWC","Int8","","Int8",0,"","None","","NHCW","None",4,0,"","","","","","","","","","","0|8","","","",1,0,0,0,0,0,0,1,1,0,1,1,0,1,1,0,"1.000000","1.000000","","","","","","","","","","","","","1.000000","1.000000","","","",128,1024,1024,0,0,0,0,0,0,"1.000000","1.000000","","","","","","","","","","","",""
36,1,16,8,8,0,0,0,0,1,16,8,16,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1,1,1,1,0,0,0,0,1,1,1,1,1,16,8,8,0,0,0,0,1,16,8,16,"Sram","","Sram","NHWC","","NHWC","Int8","","Int8",0,"","None","","None","None",6,0,"Default","UInt8",112,272,1,5,384,"","","","0|16",1,"Single",522,1,0,0,0,0,0,0,1,1,0,1,1,0,1,1,0,"1.000000","1.000000","","","","","","","","","","","","","1.000000","1.000000","","","",192,1024,2048,7,112,272,0,160,0,"1.000000","1.000000","","","",0,0,0,0,272,0,13,0,0
43,1,16,8,16,0,0,0,0,1,8,16,16,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1,1,1,1,0,0,0,0,1,1,1,1,1,16,8,16,0,0,0,0,1,8,16,16,"Sram","","Sram","NHWC","","NHWC","Int8","","Int8",0,"","None","","NWHC","None",8,0,"","","","","","","","","","","0|16","","","",1,0,0,0,0,0,0,1,1,0,1,1,0,1,1,0,"1.000000","1.000000","","","","","","","","","","","","","1.000000","1.000000","","","",256,2048,2048,0,0,0,0,0,0,"1.000000","1.000000","","","","","","","","","","","",""
46,1,8,16,16,0,0,0,0,1,8,16,16,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1,1,1,1,0,0,0,0,1,1,1,1,1,8,16,16,0,0,0,0,1,8,16,16,"Sram","","Sram","NHWC","","NHWC","Int8","","Int8",0,"","None","","NHCW","None",10,0,"","","","","","","","","","","0|16","","","",1,0,0,0,0,0,0,1,1,0,1,1,0,1,1,0,"1.000000","1.000000","","","","","","","","","","","","","1.000000","1.000000","","","",256,2048,2048,0,0,0,0,0,0,"1.000000","1.000000","","","","","","","","","","","",""
49,1,8,16,16,0,0,0,0,1,8,16,16,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1,1,1,1,0,0,0,0,1,1,1,1,1,8,16,16,0,0,0,0,1,8,16,16,"Sram","","Dram","NHWC","","NHWC","Int8","","Int8",0,"","None","","None","None",12,0,"Default","UInt8",160,320,1,5,0,"","","","0|16",1,"Single",526,1,0,0,0,0,0,0,1,1,0,1,1,0,1,1,0,"1.000000","1.000000","","","","","","","","","","","","","1.000000","1.000000","","","",128,2048,0,10,160,320,0,160,0,"1.000000","1.000000","","","",170,0,2048,0,320,0,13,0,0
53,1,8,16,16,0,0,0,0,1,8,16,16,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1,1,1,1,0,0,0,0,1,1,1,1,1,8,16,16,0,0,0,0,1,8,16,16,"","","","NHWC","","NHWC","Int8","","Float32",0,"","None","","None","None",14,0,"","","","","","","","","","","0|16","","","",1,0,0,0,0,0,0,1,1,0,1,1,0,1,1,0,"1.000000","1.000000","","","","","","","","","","","","","1.000000","1.000000","","","","","","","","","","","","","1.000000","1.000000","","","","","","","","","","","",""
]]>
</table>
<table name="perf">
<![CDATA[
"id","source_id","optimised_id","operator","name","staging_usage","op_cycles","npu_cycles","mac_count","shram_ac","Sram_ac","Dram_ac"
22,1,12,"Conv2D","first",1024,1993,1993,16384,0,64,112
30,2,11,"Transpose","#32",2048,192,160,0,0,192,0
33,2,11,"Transpose","to_nchw",2048,128,96,0,0,128,0
36,3,10,"Conv2D","middle",3344,3566,3566,16384,0,199,13
43,4,9,"Transpose","#45",4096,256,160,0,0,256,0
46,4,9,"Transpose","to_nhwc",4096,256,160,0,0,256,0
49,5,8,"Conv2D","last",2368,3570,3570,32768,0,138,184
53,6,7,"Passthrough","result",0,0,0,0,0,0,0
]]>
</table>
<table name="perf_debug_main">
<![CDATA[
"id","mac_cycles","ao_cycles","cmd_cycles","traversal","ifm_block_n","ifm_block_h","ifm_block_w","ifm_block_c","ofm_block_n","ofm_block_h","ofm_block_w","ofm_block_c"
22,1152,1152,288,"DepthFirst",1,8,8,16,1,8,8,16
30,"",0,0,"DepthFirst",1,6,6,16,1,6,6,16
33,"",0,0,"DepthFirst",1,10,8,8,1,10,8,8
36,2304,2304,576,"PartKernel",1,16,8,8,1,16,8,16
43,"",0,0,"DepthFirst",1,10,8,16,1,10,8,16
46,"",0,0,"DepthFirst",1,6,12,16,1,6,12,16
49,2304,2304,576,"DepthFirst",1,8,16,16,1,8,16,16
]]>
</table>
<table name="perf_debug_conn">
<![CDATA[
"id","input_op_id","input_index"
22,"-1",0
30,22,0
33,30,0
36,33,0
43,36,0
46,43,0
49,46,0
53,49,0
"-2",53,0
]]>
</table>
<table name="tensors">
<![CDATA[
"id","data_type","memory","usage","start_time","end_time","start_address","end_address","size","format","name"
0,"Int8","Dram","OpLocal",0,1,"0x0","0x400","0x400","NHWC","input"
13,"Int8","Dram","OpLocal",12,15,"0x0","0x800","0x800","NHWC","last"
14,"Float32","Dram","OpLocal",14,17,"0x800","0x2800","0x2000","NHWC","result"
3,"Int8","Sram","OpLocal",0,3,"0x0","0x400","0x400","NHWC","first"
32,"Int8","Sram","OpLocal",2,5,"0x510","0x910","0x400","NHWC","#32"
5,"Int8","Sram","OpLocal",4,7,"0x0","0x400","0x400","NHWC","to_nchw"
69,"UInt8","Sram","OpBuffering",5,7,"0x400","0x510","0x110","Unknown","WB_single_272_op3"
8,"Int8","Sram","OpLocal",6,9,"0x800","0x1000","0x800","NHWC","middle"
45,"Int8","Sram","OpLocal",8,11,"0x0","0x800","0x800","NHWC","#45"
10,"Int8","Sram","OpLocal",10,13,"0x800","0x1000","0x800","NHWC","to_nhwc"
71,"UInt8","Sram","OpBuffering",11,13,"0x1000","0x1140","0x140","Unknown","WB_single_320_op6"
]]>
</table>
<table name="cmdstream">
<![CDATA[
"id"
1
]]>
</table>
<table name="queue">
<![CDATA[
"offset","cmdstream_id","optimised_id","scheduled_id"
292,1,12,22
516,1,11,30
864,1,11,33
1036,1,10,36
1104,1,9,43
1328,1,9,46
1476,1,8,49
]]>
</table>
<table name="group">
<![CDATA[
"id","group_id"
]]>
</table>
<table name="perf_debug_wd">
<![CDATA[
"id","wd_cycles"
22,""
36,""
49,""
]]>
</table>
<table name="optimised">
<![CDATA[
"id","source_id","operator","kernel_w","kernel_h","ofm_w","ofm_h","ofm_d"
1,6,"Passthrough",1,1,16,8,16
2,5,"Conv2D",1,1,16,8,16
3,4,"Transpose",1,1,16,8,16
4,3,"Conv2D",1,1,8,16,16
5,2,"Transpose",1,1,8,16,8
6,1,"Conv2D",1,1,8,8,16
7,6,"Passthrough",1,1,16,8,16
8,5,"Conv2D",1,1,16,8,16
9,4,"Transpose",1,1,16,8,16
10,3,"Conv2D",1,1,8,16,16
11,2,"Transpose",1,1,8,16,8
12,1,"Conv2D",1,1,8,8,16
]]>
</table>
<table name="source">
<![CDATA[
"id","operator","kernel_w","kernel_h","ofm_w","ofm_h","ofm_d","ext_key"
1,"Conv2D",1,1,8,8,16,0
2,"Transpose",1,1,8,16,8,1
3,"Conv2D",1,1,8,16,16,2
4,"Transpose",1,1,16,8,16,3
5,"Conv2D",1,1,16,8,16,4
6,"Dequantize",1,1,16,8,16,5
]]>
</table>
</debug>
